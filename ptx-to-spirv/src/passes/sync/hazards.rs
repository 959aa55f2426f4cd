//! Finds warp operations whose members may arrive from different instructions or iterations.
//!
//! A member that is absent from a subgroup operation is fine if it goes on to exit, which is how
//! `if (i < n) shuffle(...)` works. It is not if it goes on to an operation that would pair with it.

use rustc_hash::FxHashSet;

use crate::analysis::{Loops, Uniformity};
use crate::ir::{Block, Function, Op, Value, WarpOp};

/// A warp operation that lanes may come to next.
#[derive(Clone, Copy, PartialEq)]
struct Arrival {
    inst: Value,
    block: Block,
    /// The outermost loop around the branch that they have gone round to get there.
    repeated: Option<Block>,
}

/// The branches whose two sides may meet at different operations.
pub fn find_partings(function: &Function, loops: &Loops, uniformity: &Uniformity) -> Vec<Block> {
    let parts = |&branch: &Block| {
        let apart = uniformity.apart(branch);
        let waits = |&block: &Block| {
            function.blocks[block].insts.iter().any(|&inst| waits_for_lanes(function, block, inst))
        };
        if !apart.iter().any(waits) {
            return false;
        }
        let sides: Vec<_> =
            function.successors(branch).map(|to| next_operations(function, loops, branch, to)).collect();
        let runs_apart = |arrival: &Arrival| apart.binary_search(&arrival.block).is_ok();
        let clash = |a: &Arrival, b: &Arrival| {
            a != b && (runs_apart(a) || runs_apart(b)) && can_pair(function, a.inst, b.inst)
        };
        sides[0].iter().any(|a| sides[1].iter().any(|b| clash(a, b)))
    };
    loops.order().iter().copied().filter(parts).collect()
}

/// Members that an `activemask` in the same block has named are there already.
fn waits_for_lanes(function: &Function, block: Block, inst: Value) -> bool {
    let (Op::Warp(_), Some(members)) = (function.op(inst), function.args(inst).first()) else { return false };
    function.op(*members) != Op::Warp(WarpOp::ActiveMask) || !function.blocks[block].insts.contains(members)
}

fn can_pair(function: &Function, a: Value, b: Value) -> bool {
    let members = |inst: Value| function.as_constant(function.args(inst)[0]);
    function.op(a) == function.op(b) && members(a).zip(members(b)).is_none_or(|(a, b)| a == b)
}

/// The operations that lanes can reach from this edge before they have to wait for the whole warp.
fn next_operations(function: &Function, loops: &Loops, branch: Block, to: Block) -> Vec<Arrival> {
    let follow = |from, to, repeated: Option<Block>| {
        let repeats = loops.is_back_edge(from, to) && loops.contains(to, branch);
        (to, repeated.into_iter().chain(repeats.then_some(to)).min_by_key(|&header| loops.place(header)))
    };
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = vec![follow(branch, to, None)];
    'paths: while let Some((block, repeated)) = pending.pop() {
        if !seen.insert((block, repeated)) {
            continue;
        }
        for &inst in &function.blocks[block].insts {
            if function.op(inst).is_barrier() {
                continue 'paths;
            }
            if waits_for_lanes(function, block, inst) {
                found.push(Arrival { inst, block, repeated });
                if function.as_constant(function.args(inst)[0]) == Some(u32::MAX.into()) {
                    continue 'paths;
                }
            }
        }
        pending.extend(function.successors(block).map(|to| follow(block, to, repeated)));
    }
    found
}
