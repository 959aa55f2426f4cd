//! Finds the values that are alike only for threads that compute them at the same time.
//!
//! Uniformity takes threads that load from one address to load one value, and lanes at one warp operation to be
//! at one meeting. Threads that have waited for each other, or are dead, may come earlier or later than the rest.

use rustc_hash::FxHashSet;

use super::spins::Spin;
use super::{holds, is_warp_op, up_to_barriers};
use crate::analysis::Cfg;
use crate::ir::*;

/// Threads leave a lock in turn, and each finds memory as the last one left it.
pub fn after_spins(function: &Function, spins: &[Spin]) -> FxHashSet<Value> {
    let starts = spins.iter().map(|spin| spin.header);
    staggered(function, starts, |op| op == Op::Warp(WarpOp::ActiveMask)).collect()
}

/// Lanes that are a meeting ahead of others hear something else at the same instruction.
pub fn after_partings(function: &Function, partings: &[Block]) -> impl Iterator<Item = Value> {
    staggered(function, partings.iter().copied(), is_warp_op)
}

/// The loads, and the operations that `varies` names, from these blocks to the next barrier.
fn staggered(
    function: &Function,
    starts: impl Iterator<Item = Block>,
    varies: impl Fn(Op) -> bool,
) -> impl Iterator<Item = Value> {
    let blocks = up_to_barriers(function, starts, |block| function.successors(block));
    let insts = blocks.into_iter().flat_map(|block| &function.blocks[block].insts).copied();
    insts.filter(move |&inst| changeable(function, inst).is_some() || varies(function.op(inst)))
}

/// If one warp is left, it may load what it stores with no barrier between, and nothing holds the dead warps back.
pub fn for_the_dead(function: &Function, cfg: &Cfg, haunted: &[Block]) -> Vec<Value> {
    let mut doubts = Vec::new();
    for space in [Space::Global, Space::Device, Space::Shared] {
        let writes =
            |op: Op| op.space() == Some(space) && !matches!(op, Op::Load(_) | Op::Matrix(MatrixOp::Load(..)));
        let writers = cfg.order().iter().copied().filter(|&block| holds(function, block, writes));
        let after = up_to_barriers(function, writers.clone(), |block| function.successors(block));
        let before = up_to_barriers(function, writers, |block| cfg.predecessors(block).iter().copied());
        let exposed = haunted.iter().filter(|block| after.contains(block) || before.contains(block));
        let insts = exposed.flat_map(|&block| &function.blocks[block].insts);
        doubts.extend(insts.filter(|&&inst| changeable(function, inst) == Some(space)));
    }
    doubts
}

/// Where this instruction loads from, if another thread could write there. A tally changes only between barriers.
fn changeable(function: &Function, inst: Value) -> Option<Space> {
    let Op::Load(Access { space, sharing: Sharing::Plain, .. }) = function.op(inst) else { return None };
    let address = function.args(inst)[0];
    let is_tallies = |value: &Value| function.op(*value) == Op::System(System::Reserved(Reserved::Tallies));
    (!is_tallies(&address) && !function.args(address).iter().any(is_tallies)).then_some(space)
}
