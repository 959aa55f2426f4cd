//! Memory that translated kernels and the vkcuda driver share. Internal: it changes between releases.

pub mod texture;

use bytemuck::{Pod, Zeroable};

pub use crate::report::Place;
pub use crate::syntax::SourceLine;

/// Generic pointers to shared memory have this upper half. No host or global pointer may.
pub const SHARED_WINDOW: u32 = 0x8001;
/// Generic pointers to local memory have this upper half. No host or global pointer may.
pub const LOCAL_WINDOW: u32 = 0x8002;

/// What [`LaunchInput::Services`](crate::LaunchInput::Services) points to: one per context.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Services {
    /// Device address of a [`Fault`], in memory that the host can read.
    pub fault: u64,
    /// The lowest pointer that the address table has an entry for.
    pub table_start: u64,
    /// How far past `table_start` the table's entries reach.
    pub table_span: u64,
    /// Device address of the address table's root.
    ///
    /// The table is a radix tree of `u64` entries, indexed by the pointer's bits at
    /// [`TABLE_LEVEL_SHIFTS`], [`TABLE_LEVEL_BITS`] at a time. An inner entry is the device address of
    /// the next node and is never null: unused entries share one node per level. A leaf entry is what
    /// to add to the pointer *on top of* the address offset, so it is zero for ordinary pages.
    pub table_root: u64,
    /// In checked mode, the device address of the root of the table of permits.
    ///
    /// It is built as the address table is, by [`PERMIT_LEVEL_SHIFTS`] and [`PERMIT_LEVEL_BITS`]. A leaf entry
    /// tells which bytes of its granule kernels may use: the first in its low half, and how many in its high.
    pub permits: u64,
    /// Device address of the device's [`LOCKS`], if it has no 64-bit atomics.
    pub locks: u64,
}

/// How many locks stand in for 64-bit atomics: one for each place that a page has. A free one is zero.
pub const LOCKS: u32 = 512;
/// Each lock is a word in a cache line of its own.
pub const LOCK_BYTES: u32 = 64;

/// Where each level of the address table takes its index from, root first.
pub const TABLE_LEVEL_SHIFTS: [u32; 3] = [36, 24, 12];
/// The width of an index into one node of the address table.
pub const TABLE_LEVEL_BITS: u32 = 12;

/// As [`TABLE_LEVEL_SHIFTS`], for the table of permits.
pub const PERMIT_LEVEL_SHIFTS: [u32; 3] = [35, 22, 9];
/// As [`TABLE_LEVEL_BITS`], for the table of permits.
pub const PERMIT_LEVEL_BITS: u32 = 13;

/// The first fault of a context's kernels.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Fault {
    /// A [`FaultKind`], or zero while nothing has gone wrong.
    pub kind: u32,
    /// Keeps the details aligned to 16 bytes.
    pub padding: [u32; 3],
    /// From the thread that set `kind`.
    pub first: Details,
    /// Where every other thread writes.
    pub later: Details,
}

/// Who met a [`Fault`], and where.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Details {
    /// The line of PTX, counted through all of the module's sources. Zero if no one line is to blame.
    pub line: u32,
    /// From [`Attempt::of`], for a bad access.
    pub attempt: u32,
    /// The pointer at fault, if the kind has one. Outside global memory, an offset in the low half and the
    /// memory's size in the high.
    pub address: u64,
    /// `%ctaid.x`, then `.y` and `.z` in 16 bits each.
    pub block: [u32; 2],
    /// `%tid`, in 10 bits each.
    pub thread: u32,
    /// The kernel's [`Module::tag`](crate::Module::tag).
    pub kernel: u32,
}

/// What a bad access would have done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attempt {
    /// A load.
    Read,
    /// A store.
    Write,
    /// An atomic operation.
    Update,
}

impl Attempt {
    /// With the access's size, in one word.
    pub fn of(self, bytes: u8) -> u32 {
        (self as u32) << 8 | u32::from(bytes)
    }

    /// Undoes [`of`](Self::of).
    pub fn from_code(code: u32) -> Option<(Self, u8)> {
        Some((*[Self::Read, Self::Write, Self::Update].get(code as usize >> 8)?, code as u8))
    }
}

/// Why a thread stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum FaultKind {
    /// `trap` or `brkpt`.
    Trap = 1,
    /// A failed `assert`.
    Assert,
    /// Recursion or `alloca` ran out of stack.
    StackOverflow,
    /// An indirect call through something that is no function of that signature.
    BadCall,
    /// Every thread of the block waits for one that will never come.
    Deadlock,
    /// An access under `.trap` was outside its surface.
    OutsideSurface,
    /// A global access that is misaligned, or in no allocation.
    BadGlobal,
    /// The same, in the block's shared memory.
    BadShared,
    /// The same, in the local variable that its address was derived from.
    BadFrame,
    /// The same, in all of the thread's local memory.
    BadLocal,
    /// The same, in the module's constants.
    BadConstant,
    /// The same, in the kernel's parameters.
    BadParameter,
}

impl FaultKind {
    /// The kind that [`Fault::kind`] holds, if any.
    pub fn from_code(code: u32) -> Option<Self> {
        use FaultKind::*;
        let accesses = [BadGlobal, BadShared, BadFrame, BadLocal, BadConstant, BadParameter];
        [Trap, Assert, StackOverflow, BadCall, Deadlock, OutsideSurface]
            .into_iter()
            .chain(accesses)
            .find(|&kind| kind as u32 == code)
    }
}

/// What [`LaunchInput::Fifo`](crate::LaunchInput::Fifo) points to, in memory that the host can read.
///
/// A ring of words follows it. Positions count words and wrap at 2³². A message is a word that holds its
/// length above a two-bit [`Message`], written last, and then [`Item`]s. The host zeroes what it has read.
/// `library/print.c` is the other side.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Fifo {
    /// The ring's length, a power of two.
    pub capacity: u32,
    /// The size of the host's `long`, which is the kernel's too.
    pub long_bytes: u32,
    /// The position of the first message that the host hasn't read.
    pub taken: u32,
    /// Keeps what the host writes and what kernels write in different cache lines.
    pub host_padding: [u32; 29],
    /// `placed`, plus the lengths of the messages that are asking for room.
    pub claimed: u32,
    /// The position of the next message.
    pub placed: u32,
    /// How many messages have found no room.
    pub lost: u32,
    /// As `host_padding`.
    pub kernel_padding: [u32; 29],
}

/// What a message in the [`Fifo`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Message {
    /// The format, then the arguments. A null string is a number.
    Print = 1,
    /// The line below `%tid` in 10 bits each, `%ctaid` in 32, 16 and 16 bits, the file, the function and the condition.
    Assert,
}

/// The word before each part of a [`Message`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Item {
    /// Two words.
    Number,
    /// Bytes up to a NUL, padded to whole words.
    Text,
}

/// What [`LaunchInput::Heap`](crate::LaunchInput::Heap) points to. A bit for each granule follows it,
/// clear at first. `library/heap.c` is the other side.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Heap {
    /// Global pointer to the first granule.
    pub start: u64,
    /// At least one, and at most 2³⁰.
    pub granules: u32,
    /// The kernels' counts of granules, zero at first.
    pub counts: [u32; 3],
}

/// The unit in which the [`Heap`] is handed out.
pub const HEAP_GRANULE_BYTES: u64 = 64;
