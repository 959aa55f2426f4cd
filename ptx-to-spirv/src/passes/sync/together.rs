//! Finds the warp operations that need no scheduling, even in a scheduled kernel.
//!
//! A warp's lanes are freed in one round from the kernel's start, from a barrier, and
//! from an operation that names them all. Until any of them pauses again, they run as they
//! would in a kernel that isn't scheduled. This holds only where `hazards` has found nothing.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::holds;
use super::spins::Spin;
use crate::analysis::{Level, Loops, Uniformity};
use crate::ir::{Block, Function, Op, Value};

/// Where the lanes at some point last paused.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Start,
    /// All at this instruction.
    Together(Value),
    Apart,
}

pub fn find_unpaused(
    function: &Function,
    loops: &Loops,
    warps: &Uniformity,
    spins: &[Spin],
) -> FxHashSet<Value> {
    // Lanes that wait at different barriers free each other, and go on apart.
    let parts_lanes =
        |&block: &Block| warps.control(block) > Level::Warp && holds(function, block, Op::is_barrier);
    if loops.order().iter().any(parts_lanes) {
        return FxHashSet::default();
    }
    let mut origins = SecondaryMap::<Block, Option<Origin>>::new();
    origins[function.entry] = Some(Origin::Start);
    spins.iter().for_each(|spin| origins[spin.header] = Some(Origin::Apart));
    // Origins only ever change towards `Apart`, and operations towards pausing, so this ends.
    let mut pausing = FxHashSet::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in loops.order() {
            let mut origin = origins[block].unwrap_or(Origin::Apart);
            for &inst in &function.blocks[block].insts {
                let gathers = match (function.op(inst), function.args(inst)) {
                    (Op::Barrier { .. }, _) => true,
                    (Op::Warp(_), &[members, ..]) if origin == Origin::Apart => {
                        pausing.insert(inst);
                        function.as_constant(members) == Some(u32::MAX.into())
                    }
                    _ => continue,
                };
                origin = if gathers { Origin::Together(inst) } else { Origin::Apart };
            }
            for next in function.successors(block) {
                let merged = Some(if origins[next].is_none_or(|other| other == origin) {
                    origin
                } else {
                    Origin::Apart
                });
                changed |= std::mem::replace(&mut origins[next], merged) != merged;
            }
        }
    }
    let is_unpaused = |inst: &Value| matches!(function.op(*inst), Op::Warp(_)) && !pausing.contains(inst);
    function.insts(loops.order()).filter(is_unpaused).collect()
}
