//! Tests each of the program's loads, stores and atomics before it is made.

use std::mem::offset_of;

use super::origins::{Origin, Origins};
use crate::Target;
use crate::abi::{Attempt, FaultKind, PERMIT_LEVEL_BITS, PERMIT_LEVEL_SHIFTS, Services};
use crate::analysis::reverse_postorder;
use crate::ir::*;
use crate::layout::LaunchInput;
use crate::limits::TOOLKIT_SHARED_BYTES;
use crate::link::SharedLayout;
use crate::passes::memory::TALLIES_BYTES;
use crate::report::Reporter;

/// How much there is of the memories whose size the translator knows.
pub struct Extents<'a> {
    pub shared: &'a SharedLayout,
    pub parameter_bytes: u32,
    pub constant_bytes: u32,
}

struct Checker<'a> {
    extents: &'a Extents<'a>,
    origins: Origins,
    /// The parts of the translator's shared memory that are in use.
    reserved: Vec<Reserved>,
    reporter: Reporter,
    permits: Value,
}

/// Whether an access may be made, and what to report if not.
struct Verdict {
    allowed: Value,
    kind: FaultKind,
    /// As [`Details::address`](crate::abi::Details::address) has it, in halves.
    address: [Value; 2],
}

/// Runs after `lower_sync`, whose analyses would take the tests for the program's own divergence.
pub fn check_accesses(function: &mut Function, extents: &Extents, target: &Target) {
    let reserved = |op| if let Op::System(System::Reserved(reserved)) = op { Some(reserved) } else { None };
    let reserved = function.used_floating(&reverse_postorder(function)).filter_map(reserved).collect();
    let entry = function.entry;
    let (reporter, permits) =
        function.prepend(entry, |b| (Reporter::new(b), b.service(offset_of!(Services, permits))));
    let checker = Checker { extents, origins: Origins::new(function), reserved, reporter, permits };
    rewrite(function, |b, value, inst| {
        let access = inst.op.access()?;
        let Verdict { allowed, kind, address } = checker.judge(b, inst, access)?;
        if b.as_constant(allowed) == Some(1) {
            return None;
        }
        let mut args = inst.args.clone();
        // Lowering memory sees to the spaces that are reached by device address.
        if target.runs_untaken_loads
            && matches!((inst.op, access.space), (Op::Load(_), Space::Shared | Space::Local))
        {
            args[0] = b.select(allowed, args[0], 0);
        }
        let refuse = || {
            let attempt = match inst.op {
                Op::Load(_) => Attempt::Read,
                Op::Store(_) => Attempt::Write,
                _ => Attempt::Update,
            };
            checker.reporter.report(b, kind, attempt.of(access.bytes), address);
            match inst.ty {
                Type::None => value,
                ty => b.join_words(&[b.u32(0); 4][..ty.bits() as usize / 32], ty),
            }
        };
        Some(b.if_else(allowed, || b.op(inst.op, inst.ty, &args), refuse))
    });
}

impl Checker<'_> {
    /// Nothing for the translator's own accesses.
    fn judge(&self, b: &Builder, inst: &Inst, access: Access) -> Option<Verdict> {
        let (address, bytes) = (inst.args[0], u32::from(access.bytes));
        // A narrower atomic is made on the word around it.
        let span = if bytes == 4 && matches!(access.sharing, Sharing::Atomic(_)) { 1 } else { bytes };
        let verdict = |kind, inside, address @ [low, _]: [Value; 2]| {
            Some(Verdict { allowed: b.and(inside, b.eq(b.and(low, bytes - 1), 0)), kind, address })
        };
        let among = |kind, offset, size| verdict(kind, fits(b, offset, span, size), [offset, size]);
        let origin = self.origins.of(&b.function(), address);
        match (access.space, origin) {
            (Space::Device | Space::Generic { .. }, _) | (Space::Shared, Origin::Translator) => None,
            (Space::Global, _) => verdict(
                FaultKind::BadGlobal,
                self.is_permitted(b, address, span),
                [b.low(address), b.high(address)],
            ),
            (Space::Shared, _) => {
                let (inside, size) = self.is_in_shared(b, address, span);
                verdict(FaultKind::BadShared, inside, [address, size])
            }
            (Space::Local, Origin::Frame(slot)) => {
                let size = b.function().slots[slot].size;
                among(FaultKind::BadFrame, offset_in(b, slot, address), b.u32(size))
            }
            (Space::Local, _) => among(FaultKind::BadLocal, address, b.system(System::LocalBytes)),
            (Space::Const, _) => among(FaultKind::BadConstant, address, b.u32(self.extents.constant_bytes)),
            (Space::Param, _) => among(
                FaultKind::BadParameter,
                address,
                b.u32(self.extents.parameter_bytes.next_multiple_of(4)),
            ),
        }
    }

    /// Looks a pointer up in the driver's table. Every path through that is safe to follow.
    fn is_permitted(&self, b: &Builder, pointer: Value, span: u32) -> Value {
        let read = Op::Load(Access { space: Space::Device, bytes: 8, sharing: Sharing::ReadOnly });
        let descend = |node, shift| {
            let index = b.field(b.low(b.ushr(pointer, shift)), 0, PERMIT_LEVEL_BITS, false);
            b.op(read, Type::I64, &[b.add(node, b.zext(b.shl(index, 3)))])
        };
        let permit = PERMIT_LEVEL_SHIFTS.into_iter().fold(self.permits, descend);
        let [top, _, granule] = PERMIT_LEVEL_SHIFTS;
        let offset = b.sub(b.field(b.low(pointer), 0, granule, false), b.low(permit));
        let is_covered = b.ult(b.high(pointer), 1u32 << (top + PERMIT_LEVEL_BITS - 32));
        b.and(is_covered, fits(b, offset, span, b.high(permit)))
    }

    /// Also gives the size of the program's own shared memory.
    fn is_in_shared(&self, b: &Builder, address: Value, span: u32) -> (Value, Value) {
        let SharedLayout { static_bytes, dynamic_align, .. } = *self.extents.shared;
        let within = |start: System, size| fits(b, b.sub(address, b.system(start)), span, size);
        let (mut inside, mut size) = (fits(b, address, span, b.u32(static_bytes)), b.u32(static_bytes));
        if dynamic_align.is_some() || (static_bytes == 0 && self.reserved.is_empty()) {
            let dynamic = b.input(LaunchInput::DynamicSharedBytes);
            (inside, size) =
                (b.or(inside, within(System::DynamicSharedStart, dynamic)), b.add(size, dynamic));
        }
        let mut allow = |area, bytes| {
            if self.reserved.contains(&area) {
                inside = b.or(inside, within(System::Reserved(area), b.u32(bytes)));
            }
        };
        allow(Reserved::Toolkit, TOOLKIT_SHARED_BYTES);
        // A tally's address loses its origin if it waits out a round of the scheduler in memory.
        if self.reserved.contains(&Reserved::Board) {
            allow(Reserved::Tallies, TALLIES_BYTES);
        }
        (inside, size)
    }
}

/// Whether `span` bytes at `offset` are among the first `size`.
fn fits(b: &Builder, offset: Value, span: u32, size: Value) -> Value {
    match b.as_constant(size) {
        Some(size) => b.ult(offset, (size + 1).saturating_sub(span.into())),
        None => b.and(b.ult(offset, size), b.ule(b.add(offset, span), size)),
    }
}

fn offset_in(b: &Builder, slot: Slot, address: Value) -> Value {
    let start = b.floating(Op::Frame(slot), Type::I32);
    match b.inst(address) {
        _ if address == start => b.u32(0),
        Inst { op: Op::Int(IntOp::Add), args, .. } if args[0] == start => args[1],
        _ => b.sub(address, start),
    }
}
