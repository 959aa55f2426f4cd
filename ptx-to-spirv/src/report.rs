//! How a thread tells the driver of a fault, and how the driver finds the place in the source.

use std::mem::offset_of;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::abi::{Details, Fault, FaultKind, Services};
use crate::error::{Location, Position};
use crate::ir::*;
use crate::layout::LaunchInput;
use crate::link::Unit;
use crate::syntax::{self, SourceLine};

const SHARED_WORD: Access =
    Access { space: Space::Device, bytes: 4, sharing: Sharing::Atomic(Scope::Device) };

/// What all of a thread's reports have in common.
pub struct Reporter {
    fault: Value,
    /// [`Details`] from `block` on.
    identity: Value,
}

impl Reporter {
    pub fn new(b: &Builder) -> Self {
        let join = |low, high, shift: u32| b.or(low, b.shl(high, shift));
        let block = [b.block_id(0), join(b.block_id(1), b.block_id(2), 16)];
        let thread = join(join(b.thread_id(0), b.thread_id(1), 10), b.thread_id(2), 20);
        let identity = b.vector(&[block[0], block[1], thread, b.system(System::KernelTag)]);
        Self { fault: b.service(offset_of!(Services, fault)), identity }
    }

    /// Without a branch, since a checked kernel has one of these for each access.
    pub fn report(&self, b: &Builder, kind: FaultKind, attempt: u32, [low, high]: [Value; 2]) {
        let claim = Op::Atomic(AtomicOp::CompareExchange, SHARED_WORD);
        let earlier = b.op(claim, Type::I32, &[self.fault, b.u32(0), b.u32(kind as u32)]);
        let [first, later] = [offset_of!(Fault, first), offset_of!(Fault, later)].map(|at| b.u64(at as u64));
        let details = b.add(self.fault, b.select(b.eq(earlier, 0), first, later));
        b.store(Space::Device, details, b.vector(&[b.u32(b.position().0), b.u32(attempt), low, high]));
        b.store(Space::Device, b.add(details, offset_of!(Details, block) as u64), self.identity);
    }
}

impl Builder<'_> {
    /// Loads the `u64` at this offset in the driver's [`Services`].
    pub fn service(&self, offset: usize) -> Value {
        self.load(Space::Device, Type::I64, self.add(self.input(LaunchInput::Services), offset as u64))
    }

    /// Reports a fault to the driver, unless another thread has already.
    pub fn report(&self, kind: FaultKind, address: Value) {
        Reporter::new(self).report(self, kind, 0, [self.low(address), self.high(address)]);
    }

    /// Reports a fault and ends the thread.
    pub fn fault(&self, kind: FaultKind, address: Value) {
        self.report(kind, address);
        self.leave(Terminator::Exit);
    }

    /// Whether any thread of the context has reported a fault.
    pub fn has_any_fault(&self) -> Value {
        self.ne(self.op(Op::Load(SHARED_WORD), Type::I32, &[self.service(offset_of!(Services, fault))]), 0)
    }
}

/// Internal: where a [`Details::line`] is.
#[derive(Clone, Debug)]
pub struct Place {
    /// In the PTX.
    pub location: Location,
    /// The function or kernel that holds the line.
    pub function: String,
    /// What its `.loc` says: the line that it was compiled from, then where that was inlined.
    pub source_lines: Vec<SourceLine>,
}

impl Unit {
    /// What a kernel signs its reports with. It depends on nothing else in the module, or the build.
    pub fn tag(&self, kernel: FunctionId) -> u32 {
        let definition = &self.functions[kernel];
        let text = &self.sources[definition.source].text[definition.extent.bytes.clone()];
        xxh3_64_with_seed(text.as_bytes(), definition.extent.position.0.into()) as u32
    }

    pub fn place(&self, position: Position) -> Option<Place> {
        let earlier = self.functions.values().filter(|function| function.extent.position <= position);
        let function = earlier.max_by_key(|function| function.extent.position)?;
        let source_lines =
            syntax::source_lines(&self.sources[function.source].text, &function.extent, position);
        Some(Place { location: self.location(position), function: function.name.clone(), source_lines })
    }
}
