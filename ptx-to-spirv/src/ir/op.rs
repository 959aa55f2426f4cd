//! The IR's types and operations.

use super::{FunctionId, MatrixOp, SharedId, Slot, Var};
use crate::layout::{LaunchInput, SpecConstant};

/// Integers narrower than 32 bits, and half floats, live in the low bits of an `I32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    /// The instruction yields nothing.
    None,
    Bool,
    I32,
    I64,
    F32,
    F64,
    I32x2,
    I32x4,
    F32x2,
    F32x4,
    /// A call's results or a matrix's registers, which only [`Op::Extract`] reads.
    Tuple,
}

impl Type {
    pub fn bits(self) -> u32 {
        match self {
            Self::None | Self::Tuple => 0,
            Self::Bool => 1,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 | Self::I32x2 | Self::F32x2 => 64,
            Self::I32x4 | Self::F32x4 => 128,
        }
    }

    /// All ones, for a scalar.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits().clamp(1, 64))
    }

    pub fn is_int(self) -> bool {
        matches!(self, Self::I32 | Self::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// A vector's element type and length.
    pub fn lanes(self) -> Option<(Type, u32)> {
        match self {
            Self::I32x2 => Some((Self::I32, 2)),
            Self::I32x4 => Some((Self::I32, 4)),
            Self::F32x2 => Some((Self::F32, 2)),
            Self::F32x4 => Some((Self::F32, 4)),
            _ => None,
        }
    }

    /// One, two or four of a 32-bit type.
    pub fn times(self, count: usize) -> Type {
        match (self, count) {
            (_, 1) => self,
            (Self::F32, 2) => Self::F32x2,
            (Self::F32, _) => Self::F32x4,
            (_, 2) => Self::I32x2,
            _ => Self::I32x4,
        }
    }

    /// The integer type of a scalar's width.
    pub fn as_int(self) -> Type {
        if self.bits() == 64 { Self::I64 } else { Self::I32 }
    }
}

/// Arguments are listed in parentheses. Where a result is said to be undefined, it is some value,
/// and nothing worse happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of a scalar.
    Const(u64),
    Undef,
    System(System),
    /// The local address of a frame slot.
    Frame(Slot),
    /// The address of a shared variable, until the kernel's shared memory is laid out.
    SharedVariable(SharedId),

    /// A block's parameter.
    Param,
    Get(Var),
    /// (value)
    Set(Var),

    Int(IntOp),
    /// (a, b)
    Compare(Comparison),
    Float(FloatOp, FloatControl),
    /// (a, b)
    FloatCompare(FloatComparison, FloatControl),
    /// `Add`, `Sub`, `Mul` or `Fma` on 16-bit floats in an `I32`, rounded to nearest. A lone one's
    /// upper half is zero.
    Half(FloatOp, Half, FloatControl),
    /// (a, b). The sum of the products of their bytes.
    DotProduct {
        signed: [bool; 2],
    },
    /// (condition, if true, if false)
    Select,
    /// Between an integer and a float of one width.
    Bitcast,
    /// `I32` to `I64`.
    ZeroExtend,
    SignExtend,
    /// A half of an `I64`.
    Low,
    High,
    /// (low, high) to `I64`.
    Pack,
    /// (elements)
    Vector,
    /// (vector or call)
    Extract(u32),

    /// (address in that space) to a generic pointer: global, shared or local.
    ToGeneric(Space),
    /// (address)
    Load(Access),
    /// (address, value)
    Store(Access),
    /// (address, operand), or (address, expected, new), to the old value.
    Atomic(AtomicOp, Access),
    Fence(Scope, Ordering),
    /// A local address, until frames are laid out.
    StackPointer(Stack),
    /// (address). Faults if the stacks meet.
    SetStackPointer(Stack),

    /// (barrier, thread count). Arrives, waits if told to, and orders the threads' memory accesses.
    /// A count of zero means every thread that has not exited.
    Barrier {
        wait: bool,
    },
    Warp(WarpOp),
    Subgroup(SubgroupOp),
    Matrix(MatrixOp),
    /// A 64-bit counter.
    Clock(Scope),
    /// (arguments) to a `Tuple`.
    Call(Callee),
}

impl Op {
    /// Has one value throughout a function, so it lives in no block and dominates every use.
    pub fn floats(self) -> bool {
        matches!(self, Op::Const(_) | Op::Undef | Op::System(_) | Op::Frame(_) | Op::SharedVariable(_))
    }

    /// Must not run on arguments that the program didn't give it.
    pub fn can_trap(self) -> bool {
        matches!(self, Op::Int(IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem))
    }

    /// Depends on its arguments alone.
    pub fn is_pure(self) -> bool {
        use Op::*;
        self.floats()
            || matches!(
                self,
                Int(_)
                    | Compare(_)
                    | Float(..)
                    | FloatCompare(..)
                    | Select
                    | Bitcast
                    | Half(..)
                    | DotProduct { .. }
            )
            || matches!(
                self,
                ZeroExtend | SignExtend | Low | High | Pack | Vector | Extract(_) | ToGeneric(_)
            )
    }

    /// Must run even if nothing uses its result.
    pub fn has_effect(self) -> bool {
        match self {
            Op::Load(access) => matches!(access.sharing, Sharing::Atomic(_)),
            Op::Param | Op::Get(_) | Op::StackPointer(_) | Op::Warp(WarpOp::ActiveMask) => false,
            _ => !self.is_pure(),
        }
    }

    pub fn access(self) -> Option<Access> {
        match self {
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => Some(access),
            _ => None,
        }
    }

    /// The memory that it accesses, as a matrix too.
    pub fn space(self) -> Option<Space> {
        match self {
            Op::Matrix(op) => op.storage().map(|storage| storage.space),
            _ => self.access().map(|access| access.space),
        }
    }

    /// The same memory operation with another [`Access`].
    pub fn with_access(self, access: Access) -> Op {
        match self {
            Op::Load(_) => Op::Load(access),
            Op::Store(_) => Op::Store(access),
            Op::Atomic(op, _) => Op::Atomic(op, access),
            other => other,
        }
    }

    pub fn is_barrier(self) -> bool {
        matches!(self, Op::Barrier { .. })
    }

    /// Involves other threads, so it matters who executes it together.
    pub fn synchronises(self) -> bool {
        self.is_barrier() || matches!(self, Op::Warp(_))
    }
}

/// What the launch tells a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum System {
    /// The thread's number in its block. Its lane is the low five bits.
    ThreadIndex,
    /// The workgroup's place in its dispatch, on an axis.
    WorkgroupId(u8),
    WorkgroupCount(u8),
    Spec(SpecConstant),
    Input(LaunchInput),
    /// A word of the kernel's parameters, in push constants.
    ParameterWord(u32),
    /// `%nsmid`, until the target is known.
    Multiprocessors,
    /// The size of the program's own shared variables.
    StaticSharedBytes,
    /// Where dynamic shared memory starts, until shared memory is laid out.
    DynamicSharedStart,
    /// The size of a thread's local memory, until its frames are laid out.
    LocalBytes,
    /// What the kernel signs its reports with, until all of them have been built.
    KernelTag,
    /// Whether floats must have NVIDIA's bits, until the options are known.
    StrictFloats,
    /// Whether to use [`Op::Matrix`] where the layout may not matter, and where it must be NVIDIA's. Likewise.
    NativeWmma,
    NativeMma,
    /// Whether a subgroup has a clock. Likewise.
    HasClock,
    /// Whether a texture may have a packed format, likewise.
    PackedTextures,
    /// The shared address of memory that the translator keeps for itself.
    Reserved(Reserved),
    /// The local address where values wait out a call or a pause, until it has a slot.
    SaveArea,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reserved {
    /// A word for each of the 16 barriers' reductions.
    Tallies,
    /// What `%reserved_smem_offset_*` name, for the toolkit's own headers.
    Toolkit,
    /// The scheduler's state for the block.
    Board,
    /// The scheduler's state for each thread.
    Mailboxes,
}

/// A thread's two stacks grow towards each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stack {
    /// Up, from the lowest address.
    Alloca,
    /// Down: the frames of recursive functions.
    Frames,
}

impl System {
    pub fn ty(self) -> Type {
        match self {
            System::Input(input) if input.bytes() == 8 => Type::I64,
            System::StrictFloats
            | System::NativeWmma
            | System::NativeMma
            | System::HasClock
            | System::PackedTextures => Type::Bool,
            _ => Type::I32,
        }
    }
}

/// On `I32` or `I64` unless said otherwise. Arguments and result have one type, but for shift counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    UMulHigh,
    SMulHigh,
    /// The divisor must not be zero, nor a signed quotient overflow.
    UDiv,
    SDiv,
    URem,
    SRem,
    /// These four take `Bool` too.
    And,
    Or,
    Xor,
    Not,
    /// The count is an `I32`. Undefined unless it is less than the width.
    Shl,
    UShr,
    SShr,
    UMin,
    UMax,
    SMin,
    SMax,
    /// `I32` only.
    PopCount,
    /// `I32` only. The index of the highest set bit, or all ones.
    FindMsb,
    /// `I32` only.
    BitReverse,
}

impl IntOp {
    pub fn commutes(self) -> bool {
        use IntOp::*;
        matches!(self, Add | Mul | UMulHigh | SMulHigh | And | Or | Xor | UMin | UMax | SMin | SMax)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, IntOp::Shl | IntOp::UShr | IntOp::SShr)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    ULess,
    ULessEqual,
    SLess,
    SLessEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Fma,
    Div,
    Sqrt,
    Rsqrt,
    /// Changes nothing, but for flushing.
    Copy,
    Neg,
    Abs,
    /// Ignores one NaN.
    Min,
    Max,
    /// Clamps to `[+0, 1]`, and NaN is zero.
    Saturate,
    Sin,
    Cos,
    Exp2,
    Log2,
    Floor,
    Ceil,
    Trunc,
    RoundEven,
    /// Between `F32` and `F64`.
    Convert,
    FromSigned,
    FromUnsigned,
    /// Truncates and saturates, and NaN is zero. Natively, undefined out of range.
    ToSigned,
    ToUnsigned,
    /// From an `f16` in an `I32` to `F32`.
    FromHalf,
    ToHalf,
}

/// What an `I32` holds for [`Op::Half`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Half {
    /// `bf16`, not `f16`.
    pub bfloat: bool,
    pub pair: bool,
}

/// The outcomes for which a comparison holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatComparison {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    pub unordered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Nearest,
    Zero,
    Down,
    Up,
    /// Towards zero, with the last bit set if inexact. A narrower rounding can follow without harm.
    Odd,
}

/// How exact a float operation must be. `passes::lower_float` leaves only what Vulkan has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatControl {
    pub precision: Precision,
    /// `.ftz`: subnormal inputs and results count as zero.
    pub flush: bool,
}

impl FloatControl {
    pub const NATIVE: Self = Self { precision: Precision::Native, flush: false };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    /// IEEE 754's result.
    Rounded(Rounding),
    /// Rounded to nearest, but a product may fuse into a sum, as PTX allows without a rounding mode.
    Fusable,
    /// Within the bounds of PTX's `.approx` forms.
    Approximate,
    /// Whatever the Vulkan instruction gives, neither fused nor reassociated.
    Native,
    /// Whatever the Vulkan instruction gives, and the driver may fuse and reassociate it.
    Relaxed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// An `I64` pointer to global memory, or into one of these windows.
    Generic { shared: bool, local: bool },
    /// An `I64` pointer as the program sees it.
    Global,
    /// An `I64` buffer device address.
    Device,
    /// An `I32` offset into the module's data.
    Const,
    /// An `I32` offset into the kernel's parameters.
    Param,
    /// An `I32` offset. After `passes::lower_memory`, in units of the access's size.
    Shared,
    /// As `Shared`.
    Local,
}

impl Space {
    pub const GENERIC: Space = Space::Generic { shared: true, local: true };

    pub fn address_type(self) -> Type {
        match self {
            Space::Generic { .. } | Space::Global | Space::Device => Type::I64,
            _ => Type::I32,
        }
    }
}

/// Every access is aligned to its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    /// A narrow load is zero-extended to `I32`.
    pub bytes: u8,
    pub sharing: Sharing,
}

impl Access {
    /// A plain access to a whole value.
    pub fn plain(space: Space, ty: Type) -> Self {
        Self { space, bytes: (ty.bits() / 8) as u8, sharing: Sharing::Plain }
    }

    pub fn atomic(space: Space, ty: Type, scope: Scope) -> Self {
        Self { sharing: Sharing::Atomic(scope), ..Self::plain(space, ty) }
    }

    pub fn in_space(self, space: Space) -> Self {
        Self { space, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sharing {
    /// Nothing writes this memory while the kernel runs.
    ReadOnly,
    /// Ordered with other threads by barriers and fences alone.
    Plain,
    /// Relaxed or volatile: may race, and is never merged, hoisted or dropped.
    Atomic(Scope),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    Block,
    Device,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Acquire,
    Release,
    AcquireRelease,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    /// Integers and floats.
    Add,
    And,
    Or,
    Xor,
    UMin,
    UMax,
    SMin,
    SMax,
    Exchange,
    CompareExchange,
}

/// Operations on a 32-lane warp. The first argument names the lanes that take part: the operation
/// waits for each of them that hasn't exited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WarpOp {
    /// (members, `I32` value, source lane below 32)
    Shuffle,
    /// (members, predicate) to the members for which it holds.
    Ballot,
    /// (members). Orders their memory accesses.
    Sync,
    /// The lanes that happen to be here together. Takes no argument and waits for none.
    ActiveMask,
}

/// Vulkan's operations on the active invocations of a subgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SubgroupOp {
    /// (value, source invocation)
    Shuffle,
    /// (predicate) to `I32x4`.
    Ballot,
    Barrier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Callee {
    Module(FunctionId),
    /// A routine of our own, from `library/`.
    Library(FunctionId),
}
