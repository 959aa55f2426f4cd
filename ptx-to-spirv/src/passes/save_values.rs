//! Keeps values in memory while their thread is elsewhere: in a shared callee, or paused.
//!
//! A value that is live where the thread resumes is stored once, where it is defined, and loaded in
//! the blocks that use it after resuming. Values that are never live in one block share a place.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::ir::*;

#[derive(Default, Clone)]
struct Plan {
    /// The values to store, with their offsets.
    stores: FxHashMap<Value, u32>,
    /// The values to bring back: from an offset, or by computing them again.
    reloads: Vec<(Value, Option<u32>)>,
}

/// Afterwards no value is live into any of `resumes`. Returns how many bytes it used at
/// [`System::SaveArea`].
pub fn save_values(function: &mut Function, resumes: &[Block]) -> u32 {
    if resumes.is_empty() {
        return 0;
    }
    let cfg = Cfg::new(function);
    let homes = cfg.homes(function);
    let mut users = SecondaryMap::<Value, SmallVec<[Block; 2]>>::new();
    for &block in cfg.order() {
        for value in function.uses(block).filter(|&value| homes[value].is_some_and(|home| home != block)) {
            if users[value].last() != Some(&block) {
                users[value].push(block);
            }
        }
    }
    let is_resume: SecondaryMap<Block, bool> = resumes.iter().map(|&block| (block, true)).collect();

    let mut plans = SecondaryMap::<Block, Plan>::new();
    let mut places = Places::default();
    let [mut live, mut stale] = [(); 2].map(|()| SecondaryMap::<Block, Option<Value>>::new());
    for (home, value) in
        cfg.order().iter().flat_map(|&block| function.defs(block).map(move |value| (block, value)))
    {
        let (mut range, mut pending) = (Vec::new(), users[value].to_vec());
        while let Some(block) = pending.pop() {
            if block != home && live[block].replace(value) != Some(value) {
                range.push(block);
                pending.extend(cfg.predecessors(block));
            }
        }
        pending.extend(range.iter().filter(|&&block| is_resume[block]));
        if pending.is_empty() {
            continue;
        }
        while let Some(block) = pending.pop() {
            if live[block] == Some(value) && stale[block].replace(value) != Some(value) {
                pending.extend(function.successors(block));
            }
        }
        range.push(home);
        let offset = (!is_cheap(function, value, 3)).then(|| places.take(&range, function.ty(value)));
        plans[home].stores.extend(offset.map(|offset| (value, offset)));
        for &block in users[value].iter().filter(|&&block| stale[block] == Some(value)) {
            plans[block].reloads.push((value, offset));
        }
    }
    // Recomputing reads a value's arguments, so do it before any block's uses change.
    let reloaded: Vec<_> =
        cfg.order().iter().map(|&block| build_reloads(function, block, &plans[block])).collect();
    for (&block, reloads) in cfg.order().iter().zip(reloaded) {
        apply(function, block, &plans[block], reloads);
    }
    places.end * 4
}

/// Gives [`System::SaveArea`] a slot past all others, which becomes registers unless it stays `in_memory`.
pub fn place_save_area(function: &mut Function, size: u32, in_memory: bool) {
    let end = |slot: &SlotData| match slot.placement {
        Placement::Fixed(start) | Placement::Pinned(start) => start.saturating_add(slot.size),
        Placement::Open => 0,
    };
    let start = function.slots.values().map(end).max().unwrap_or(0);
    let start = start.checked_next_multiple_of(8).unwrap_or(u32::MAX);
    let placement = if in_memory { Placement::Pinned(start) } else { Placement::Fixed(start) };
    let slot = function.slots.push(SlotData { size, align: 8, placement });
    substitute(function, |b, op| {
        (op == Op::System(System::SaveArea)).then(|| b.floating(Op::Frame(slot), Type::I32))
    });
}

/// The words of the save area that are taken in each block.
#[derive(Default)]
struct Places {
    taken: SecondaryMap<Block, SmallVec<[u64; 2]>>,
    end: u32,
}

impl Places {
    fn take(&mut self, blocks: &[Block], ty: Type) -> u32 {
        let words = ty.bits().div_ceil(32);
        let mask = (1u64 << words) - 1;
        let taken = |chunk: usize| {
            blocks.iter().fold(0, |all, &block| all | self.taken[block].get(chunk).unwrap_or(&0))
        };
        let free_in = |chunk| {
            let taken = taken(chunk);
            (0..64).step_by(words as usize).find(|bit| taken & mask << bit == 0).map(|bit| (chunk, bit))
        };
        let (chunk, bit) = (0..).find_map(free_in).unwrap_or_default();
        for &block in blocks {
            let taken = &mut self.taken[block];
            taken.resize(taken.len().max(chunk + 1), 0);
            taken[chunk] |= mask << bit;
        }
        let word = chunk as u32 * 64 + bit;
        self.end = self.end.max(word + words);
        word * 4
    }
}

/// Whether a few operations on what is always at hand give the value.
fn is_cheap(function: &Function, value: Value, depth: u32) -> bool {
    let repeatable = match function.op(value) {
        Op::Load(access) => matches!(access.space, Space::Param | Space::Const),
        Op::Float(..) => false,
        op => op.is_pure() && !op.can_trap(),
    };
    repeatable && function.args(value).iter().all(|&arg| depth > 0 && is_cheap(function, arg, depth - 1))
}

fn recompute(b: &Builder, value: Value) -> Value {
    let Inst { op, ty, args } = b.inst(value);
    if op.floats() {
        value
    } else {
        b.op(op, ty, &args.iter().map(|&arg| recompute(b, arg)).collect::<Values>())
    }
}

fn place(b: &Builder, offset: u32) -> Value {
    b.add(b.system(System::SaveArea), offset)
}

/// For each value to bring back, the instructions that do it and their result.
type Reloads = FxHashMap<Value, (Vec<Value>, Value)>;

fn build_reloads(function: &mut Function, block: Block, plan: &Plan) -> Reloads {
    let mut reload = |&(value, offset): &(Value, Option<u32>)| {
        let built = function.build_apart(block, |b| match (offset, b.ty(value)) {
            (None, _) => recompute(b, value),
            (Some(offset), Type::Bool) => b.ne(b.load(Space::Local, Type::I32, place(b, offset)), 0),
            (Some(offset), ty) => b.load(Space::Local, ty, place(b, offset)),
        });
        (value, built)
    };
    plan.reloads.iter().map(&mut reload).collect()
}

fn apply(function: &mut Function, block: Block, plan: &Plan, mut reloads: Reloads) {
    let insts = std::mem::take(&mut function.blocks[block].insts);
    let (params, mut terminator) =
        (function.blocks[block].params.clone(), function.blocks[block].terminator.clone());
    let b = Builder::new(function, block);
    let store = |value| {
        if let Some(&offset) = plan.stores.get(&value) {
            b.store(
                Space::Local,
                place(&b, offset),
                if b.ty(value) == Type::Bool { b.bit(value) } else { value },
            );
        }
    };
    // Each comes back just before its first use.
    let mut current = |value| {
        let Some((insts, result)) = reloads.get_mut(&value) else { return value };
        insts.drain(..).for_each(|inst| b.append(inst));
        *result
    };
    params.into_iter().for_each(store);
    for inst in insts {
        let args = b.inst(inst).args.into_iter().map(&mut current).collect();
        b.function_mut().values[inst].args = args;
        b.append(inst);
        store(inst);
    }
    terminator.map_uses(current);
    b.terminate(terminator);
}
