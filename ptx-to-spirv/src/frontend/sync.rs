//! Barriers, shuffles, votes and the other instructions that involve several threads.

use super::Instruction;
use crate::error::Result;
use crate::ir::{Access, AtomicOp, Builder, IntOp, Op, Reserved, Scope, Space, System, Type, Value, WarpOp};
use crate::syntax::PtxType::{self, *};

impl Builder<'_> {
    pub fn barrier(&self) {
        self.op(Op::Barrier { wait: true }, Type::None, &[self.u32(0), self.u32(0)]);
    }

    /// How much a barrier's counter grows between two arrivals. Nothing ever needs to reset it.
    fn tally(&self, id: Value, arrive: impl Fn(), contribute: impl FnOnce(Value, Value)) -> Value {
        let counter = self.add(self.system(System::Reserved(Reserved::Tallies)), self.shl(id, 2));
        let before = self.load(Space::Shared, Type::I32, counter);
        arrive();
        contribute(counter, before);
        arrive();
        self.sub(self.load(Space::Shared, Type::I32, counter), before)
    }

    /// Whether the predicate holds for any of the threads that `arrive` gathers at barrier `id`.
    pub fn any_across_barrier(&self, id: Value, arrive: impl Fn(), predicate: Value) -> Value {
        let store = Op::Store(Access::atomic(Space::Shared, Type::I32, Scope::Block));
        let growth = self.tally(id, arrive, |counter, before| {
            self.if_then(predicate, || self.op(store, Type::None, &[counter, self.add(before, 1)]));
        });
        self.ne(growth, 0)
    }

    /// The `I32` that lane `source` passes.
    pub fn shuffle(&self, members: Value, value: Value, source: Value) -> Value {
        self.op(Op::Warp(WarpOp::Shuffle), Type::I32, &[members, value, source])
    }

    pub fn ballot(&self, members: Value, predicate: Value) -> Value {
        self.op(Op::Warp(WarpOp::Ballot), Type::I32, &[members, predicate])
    }

    pub fn warp_sync(&self, members: Value) {
        self.op(Op::Warp(WarpOp::Sync), Type::None, &[members]);
    }

    pub fn active_mask(&self) -> Value {
        self.op(Op::Warp(WarpOp::ActiveMask), Type::I32, &[])
    }

    /// Runs `body` for each lane in `lanes`, which must not be empty, highest first.
    fn for_each_lane(&self, lanes: Value, body: impl FnOnce(Value)) {
        let remaining = self.var(lanes);
        self.do_while(|| {
            let lane = self.unary(IntOp::FindMsb, self.get(remaining));
            body(lane);
            self.set(remaining, self.xor(self.get(remaining), self.shl(self.u32(1), lane)));
            self.ne(self.get(remaining), 0)
        });
    }
}

/// `bar` and `barrier`.
pub fn bar(b: &Builder, i: &mut Instruction) -> Result<()> {
    if i.flag("cluster") {
        return Err(i.unsupported());
    }
    i.flag("cta");
    i.flag("aligned");
    let is_warp = i.flag("warp");
    let kind = i.required(&["sync", "arrive", "red"].map(|kind| (kind, kind)))?;
    if is_warp {
        b.warp_sync(i.read(0, B32)?);
        return Ok(());
    }
    let (first, others) = if kind == "red" { (1, 3) } else { (0, 1) };
    let id = b.and(i.read(first, U32)?, 15);
    let count = if i.operand_count() > others { i.read(first + 1, U32)? } else { b.u32(0) };
    let arrive = || {
        b.op(Op::Barrier { wait: kind != "arrive" }, Type::None, &[id, count]);
    };
    if kind != "red" {
        arrive();
        return Ok(());
    }
    let reduction = i.required(&["popc", "and", "or"].map(|reduction| (reduction, reduction)))?;
    let ty = i.ty_among(&[if reduction == "popc" { U32 } else { Pred }])?;
    let predicate = i.read(i.operand_count().max(3) - 1, Pred)?;
    let result = match reduction {
        "popc" => b.tally(id, arrive, |counter, _| {
            let add = Op::Atomic(AtomicOp::Add, Access::atomic(Space::Shared, Type::I32, Scope::Block));
            b.if_then(predicate, || b.op(add, Type::I32, &[counter, b.u32(1)]));
        }),
        "and" => b.not(b.any_across_barrier(id, arrive, b.not(predicate))),
        _ => b.any_across_barrier(id, arrive, predicate),
    };
    i.write(ty, result)
}

/// Polling loops count on it to leave the memory system to others. PTX allows any time up to twice that asked for.
pub fn nanosleep(b: &Builder, i: &mut Instruction) -> Result<()> {
    const LONGEST: u32 = 1_000_000;
    let ty = i.ty_among(&[U32])?;
    let nanoseconds = b.umin(i.read(0, ty)?, LONGEST);
    let clock = || b.low(b.op(Op::Clock(Scope::Block), Type::I64, &[]));
    b.if_then(b.system(System::HasClock), || {
        let (start, readings) = (clock(), b.var(b.u32(0)));
        b.do_while(|| {
            // Vulkan's clock has no stated rate. In case it is far under 2 GHz, the readings are limited too.
            b.set(readings, b.add(b.get(readings), 8));
            b.and(b.ult(b.ushr(b.sub(clock(), start), 1), nanoseconds), b.ult(b.get(readings), nanoseconds))
        });
    });
    Ok(())
}

/// The last operand, or for the forms from before `.sync`, whoever is there.
fn members(b: &Builder, i: &mut Instruction, index: usize) -> Result<Value> {
    if i.flag("sync") { i.read(index, B32) } else { Ok(b.active_mask()) }
}

pub fn activemask(b: &Builder, i: &mut Instruction) -> Result<()> {
    let ty = i.ty_among(&[B32])?;
    i.write(ty, b.active_mask())
}

pub fn shfl(b: &Builder, i: &mut Instruction) -> Result<()> {
    let mode = i.required(&["up", "down", "bfly", "idx"].map(|mode| (mode, mode)))?;
    let ty = i.ty_among(&[B32])?;
    let [value, step, control] = i.sources(ty)?;
    let members = members(b, i, 4)?;
    let (lane, step, segment_bits) = (b.lane(), b.and(step, 31), b.field(control, 8, 5, false));
    let segment_start = b.and(lane, segment_bits);
    let within_segment = |bits| b.or(segment_start, b.and(bits, b.not(segment_bits)));
    let bound = within_segment(b.and(control, 31));
    let source = match mode {
        "up" => b.sub(lane, step),
        "down" => b.add(lane, step),
        "bfly" => b.xor(lane, step),
        _ => within_segment(step),
    };
    let in_range = if mode == "up" { b.sle(bound, source) } else { b.ule(source, bound) };
    i.write_pair(ty, b.shuffle(members, value, b.select(in_range, source, lane)), || in_range)
}

pub fn vote(b: &Builder, i: &mut Instruction) -> Result<()> {
    let mode = i.required(&["all", "any", "uni", "ballot"].map(|mode| (mode, mode)))?;
    let ty = i.ty_among(&[if mode == "ballot" { B32 } else { Pred }])?;
    let predicate = i.read(1, Pred)?;
    let members = members(b, i, 2)?;
    let none = |predicate| b.eq(b.ballot(members, predicate), 0);
    let result = match mode {
        "all" => none(b.not(predicate)),
        "any" => b.ne(b.ballot(members, predicate), 0),
        "uni" => b.or(none(predicate), none(b.not(predicate))),
        _ => b.ballot(members, predicate),
    };
    i.write(ty, result)
}

pub fn r#match(b: &Builder, i: &mut Instruction) -> Result<()> {
    let all = i.required(&[("all", true), ("any", false)])?;
    let ty = i.ty_among(&[B32, B64])?;
    let words = b.words(i.read(1, ty)?);
    let members = members(b, i, 2)?;
    let present = b.ballot(members, b.bool(true));
    let peers_of = |lane| {
        let same = words.iter().map(|&word| b.eq(b.shuffle(members, word, lane), word));
        b.ballot(members, same.fold(b.bool(true), |all, same| b.and(all, same)))
    };
    if all {
        let agree = b.eq(peers_of(b.unary(IntOp::FindMsb, present)), present);
        return i.write_pair(B32, b.select(agree, present, 0), || agree);
    }
    // One round for each distinct value.
    let (remaining, mine) = (b.var(present), b.var(b.u32(0)));
    b.do_while(|| {
        let peers = peers_of(b.unary(IntOp::FindMsb, b.get(remaining)));
        b.set(mine, b.select(b.ne(b.and(b.ushr(peers, b.lane()), 1), 0), peers, b.get(mine)));
        b.set(remaining, b.and(b.get(remaining), b.not(peers)));
        b.ne(b.get(remaining), 0)
    });
    i.write(B32, b.get(mine))
}

pub fn redux(b: &Builder, i: &mut Instruction) -> Result<()> {
    let name = i.required(&["add", "min", "max", "and", "or", "xor"].map(|name| (name, name)))?;
    let ty: PtxType = i.ty_among(&[U32, S32, B32])?;
    let (op, identity) = match (name, ty) {
        ("add", _) => (IntOp::Add, 0),
        ("min", S32) => (IntOp::SMin, i32::MAX as u32),
        ("max", S32) => (IntOp::SMax, i32::MIN as u32),
        ("min", _) => (IntOp::UMin, u32::MAX),
        ("max", _) => (IntOp::UMax, 0),
        ("and", _) => (IntOp::And, u32::MAX),
        ("or", _) => (IntOp::Or, 0),
        _ => (IntOp::Xor, 0),
    };
    let value = i.read(1, ty)?;
    let members = members(b, i, 2)?;
    let present = b.ballot(members, b.bool(true));
    let butterfly = || {
        [16, 8, 4, 2, 1]
            .into_iter()
            .fold(value, |sum, step| b.binary(op, sum, b.shuffle(members, sum, b.xor(b.lane(), step))))
    };
    let one_by_one = || {
        let total = b.var(b.u32(identity));
        b.for_each_lane(present, |lane| {
            b.set(total, b.binary(op, b.get(total), b.shuffle(members, value, lane)))
        });
        b.get(total)
    };
    i.write(ty, b.if_else(b.eq(present, u32::MAX), butterfly, one_by_one))
}
