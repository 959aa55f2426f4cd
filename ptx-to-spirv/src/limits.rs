//! How large an input may be. Each limit is far above what real programs bring.

/// All of a module's sources together.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;
/// Parentheses, braces and operators in one operand or initialiser.
pub const MAX_EXPRESSION_DEPTH: u32 = 64;
/// All that one function declares. Only those that it uses cost anything.
pub const MAX_REGISTERS: u64 = 1 << 28;
pub const MAX_ALIGNMENT: u32 = 1 << 20;
pub const MAX_VARIABLE_BYTES: u64 = 1 << 40;
/// A thread's frames together. NVIDIA allows as much.
pub const MAX_LOCAL_BYTES: u32 = 512 << 10;
/// A kernel's static shared memory. The driver has a lower limit of its own.
pub const MAX_SHARED_BYTES: u32 = 16 << 20;
/// A kernel's parameters, or one parameter of a function. NVIDIA allows as much.
pub const MAX_PARAMETER_BYTES: u32 = 32764;
/// Nested selections and loops. SPIR-V allows 1023.
pub const MAX_NESTING: u32 = 1000;
/// The shared memory that sm_80 keeps for the toolkit's headers: large cooperative-groups tiles use it.
pub const TOOLKIT_SHARED_BYTES: u32 = 1024;
