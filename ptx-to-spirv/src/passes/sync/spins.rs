//! Finds the loops that may wait for another thread.
//!
//! CUDA lets every thread of a block make progress. In Vulkan a lane that spins can keep the lane that
//! it waits for from ever running. A loop is taken to spin if it branches on what it reads, racing, from
//! an address that it may read again.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::may_race;
use crate::analysis::{Cfg, Loops};
use crate::ir::*;

pub struct Spin {
    pub header: Block,
    pub latches: Vec<Block>,
    /// It polls global memory only, and votes across the whole warp.
    pub is_for_whole_warp: bool,
    /// It only reads global memory, so it most likely waits for another block.
    pub is_patient: bool,
}

pub fn find_spin_loops(function: &Function, cfg: &Cfg, loops: &Loops) -> Vec<Spin> {
    let racing = |&block: &Block| {
        function.blocks[block]
            .insts
            .iter()
            .any(|&inst| may_race(function.op(inst)) && function.ty(inst) != Type::None)
    };
    let mut suspects: Vec<Block> =
        loops.order().iter().filter(|block| racing(block)).flat_map(|&block| loops.around(block)).collect();
    suspects.sort();
    suspects.dedup();
    let mut incoming: FxHashMap<Value, Values> = FxHashMap::default();
    for &block in if suspects.is_empty() { &[] } else { cfg.order() } {
        for edge in function.blocks[block].terminator.edges() {
            function.blocks[edge.to]
                .params
                .iter()
                .zip(&edge.args)
                .for_each(|(&param, &arg)| incoming.entry(param).or_default().push(arg));
        }
    }
    let homes = cfg.homes(function);
    suspects
        .into_iter()
        .filter_map(|header| Loop { function, loops, homes: &homes, incoming: &incoming, header }.spin(cfg))
        .collect()
}

struct Loop<'a> {
    function: &'a Function,
    loops: &'a Loops,
    homes: &'a SecondaryMap<Value, Option<Block>>,
    /// The arguments that each block parameter gets.
    incoming: &'a FxHashMap<Value, Values>,
    header: Block,
}

impl Loop<'_> {
    fn spin(&self, cfg: &Cfg) -> Option<Spin> {
        let (function, blocks) = (self.function, self.loops.blocks(self.header));
        let latches: Vec<Block> = cfg
            .predecessors(self.header)
            .iter()
            .copied()
            .filter(|from| self.loops.contains(self.header, *from))
            .collect();
        let advancing: FxHashSet<Value> = function.blocks[self.header]
            .params
            .iter()
            .copied()
            .filter(|&param| self.advances(param, &latches))
            .collect();
        let leaves =
            |&block: &Block| function.successors(block).any(|to| !self.loops.contains(self.header, to));
        let condition = |block: &Block| function.blocks[*block].terminator.operands().first().copied();

        // A counter ends the loop whatever other threads do. Its bound may be loaded anew in each iteration.
        let is_count = |condition: Value| {
            let sources = self.slice([condition], |_| true);
            let is_bound = |value: &Value| {
                let (op, is_compared) = (function.op(*value), function.args(condition).contains(value));
                matches!(op, Op::Load(_)) && !may_race(op) && is_compared
            };
            let is_arithmetic =
                |value: &Value| advancing.contains(value) || function.op(*value).is_pure() || is_bound(value);
            sources.iter().any(|value| advancing.contains(value)) && sources.iter().all(is_arithmetic)
        };
        let always_run = |block: &&Block| latches.iter().all(|&latch| cfg.dominates(**block, latch));
        if blocks.iter().filter(|block| leaves(block)).filter(always_run).filter_map(condition).any(is_count)
        {
            return None;
        }

        let steers = |block: &&Block| self.loops.around(**block).next() == Some(self.header) || leaves(block);
        let deciding = self.slice(blocks.iter().filter(steers).filter_map(condition), |op| !may_race(op));
        let moves_on = |value: Value| {
            self.slice([value], |op| op.is_pure()).iter().any(|value| advancing.contains(value))
        };
        let polls: Vec<Value> = deciding
            .into_iter()
            .filter(|&inst| {
                may_race(function.op(inst))
                    && !moves_on(function.args(inst)[0])
                    && !self.always_progresses(inst)
            })
            .collect();
        let is_global =
            |&poll: &Value| function.op(poll).access().is_some_and(|access| access.space == Space::Global);
        let is_full_vote = |inst: Value| {
            function.op(inst) == Op::Warp(WarpOp::Ballot)
                && function.as_constant(function.args(inst)[0]) == Some(u32::MAX.into())
        };
        let is_for_whole_warp = polls.iter().all(is_global) && function.insts(blocks).any(is_full_vote);
        let is_patient =
            polls.iter().all(|poll| is_global(poll) && matches!(function.op(*poll), Op::Load(_)));
        (!polls.is_empty()).then_some(Spin { header: self.header, latches, is_for_whole_warp, is_patient })
    }

    /// The loop's values that these depend on, looking through the operations that `through` accepts
    /// and through block parameters.
    fn slice(
        &self,
        roots: impl IntoIterator<Item = Value>,
        through: impl Fn(Op) -> bool,
    ) -> FxHashSet<Value> {
        let (mut found, mut pending) = (FxHashSet::default(), Vec::from_iter(roots));
        while let Some(value) = pending.pop() {
            if self.homes[value].is_some_and(|home| self.loops.contains(self.header, home))
                && found.insert(value)
            {
                pending.extend(self.incoming.get(&value).into_iter().flatten());
                pending.extend(self.function.args(value).iter().filter(|_| through(self.function.op(value))));
            }
        }
        found
    }

    /// Whether a parameter of the header is computed anew in every iteration, from itself.
    fn advances(&self, param: Value, latches: &[Block]) -> bool {
        let function = self.function;
        let index =
            function.blocks[self.header].params.iter().position(|&other| other == param).unwrap_or_default();
        let edges = latches
            .iter()
            .flat_map(|&latch| function.blocks[latch].terminator.edges())
            .filter(|edge| edge.to == self.header);
        edges.map(|edge| edge.args[index]).all(|next| {
            let may_stay = self.slice([next], |op| op == Op::Select).contains(&param);
            let steps_by_choice = function.args(next).iter().any(|&arg| function.op(arg) == Op::Select);
            !may_stay && !steps_by_choice && self.slice([next], Op::is_pure).contains(&param)
        })
    }

    /// Atomics that repeat only because some other thread has got ahead.
    fn always_progresses(&self, inst: Value) -> bool {
        let (function, args) = (self.function, self.function.args(inst));
        match function.op(inst) {
            // It retries with the value that it found.
            Op::Atomic(AtomicOp::CompareExchange, _) => {
                let is_carried = function.blocks[self.header].params.contains(&args[1]);
                is_carried && self.incoming[&args[1]].contains(&inst)
            }
            // It takes a new ticket, and gives none back.
            Op::Atomic(AtomicOp::Add, _) => {
                let shares_address = |other: Value| {
                    other != inst
                        && function.op(other).access().is_some()
                        && function.args(other)[0] == args[0]
                };
                function.as_constant(args[1]) != Some(0)
                    && !function.insts(self.loops.blocks(self.header)).any(shares_address)
            }
            _ => false,
        }
    }
}
