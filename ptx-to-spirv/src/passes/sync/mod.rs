//! From CUDA's barriers and warps to Vulkan's.
//!
//! Vulkan's barrier must be reached by every invocation, and its subgroup operations take in whoever
//! happens to be active. That serves as it stands where analysis shows that the threads arrive
//! together, with [`exits`] to keep those that have left in step. Other code is cut at its
//! synchronisation points and runs under [`schedule`], which is slower and always right: only the [`segments`]
//! that need it if the barriers are sound, and else the whole kernel.

mod doubts;
mod exits;
mod hazards;
mod lockstep;
mod native;
mod schedule;
mod segments;
mod spins;
mod together;

use rustc_hash::FxHashSet;

use self::segments::Segment;
use super::clean_up;
use super::reducible::make_reducible;
use crate::analysis::{Cfg, Level, Loops, Uniformity};
use crate::error::Result;
use crate::ir::{
    Block, Builder, Function, Op, Sharing, Space, System, Terminator, Value, WarpOp, substitute,
};
use crate::layout::SpecConstant;
use crate::{Options, Target};

/// What the launch must provide.
pub struct SyncPlan {
    pub scheduled: bool,
    pub workgroup_multiple: u32,
    pub full_subgroups: bool,
}

fn is_warp_op(op: Op) -> bool {
    matches!(op, Op::Warp(_))
}

/// Device addresses are still only those of the driver's memory, on which no thread waits.
fn may_race(op: Op) -> bool {
    op.access()
        .is_some_and(|access| matches!(access.sharing, Sharing::Atomic(_)) && access.space != Space::Device)
}

/// Whether this instruction is a barrier for only some of the block's threads.
fn is_counted_barrier(function: &Function, inst: Value) -> bool {
    matches!(function.op(inst), Op::Barrier { wait } if !wait || function.as_constant(function.args(inst)[1]) != Some(0))
}

fn holds(function: &Function, block: Block, test: impl Fn(Op) -> bool) -> bool {
    function.blocks[block].insts.iter().any(|&inst| test(function.op(inst)))
}

/// These blocks, and those that `next` leads to from them before a barrier.
fn up_to_barriers<Next: Iterator<Item = Block>>(
    function: &Function,
    starts: impl Iterator<Item = Block>,
    next: impl Fn(Block) -> Next,
) -> FxHashSet<Block> {
    let (mut found, mut pending) = (FxHashSet::default(), Vec::from_iter(starts));
    while let Some(block) = pending.pop() {
        if !holds(function, block, Op::is_barrier) && found.insert(block) {
            pending.extend(next(block));
        }
    }
    found
}

/// False for the invocations that only pad the workgroup. Most launches have none, and the driver
/// then folds this, and all that depends on it.
fn is_thread(b: &Builder) -> Value {
    b.or(
        b.eq(b.spec(SpecConstant::WorkgroupSize), b.block_threads()),
        b.ult(b.thread_index(), b.block_threads()),
    )
}

pub fn lower_sync(function: &mut Function, target: &Target, options: &Options) -> Result<SyncPlan> {
    let lockstep_spaces = lockstep::find_spaces(function);
    let in_lockstep = !lockstep_spaces.is_empty();
    if in_lockstep && target.subgroup_size < 32 {
        lockstep::make_explicit(function, &lockstep_spaces);
    }
    let uses_warps = function.contains(is_warp_op);
    // Unless a kernel asks for full subgroups, Intel's compiler may narrow them.
    let native_warps = (uses_warps || in_lockstep) && target.full_subgroups && target.subgroup_size >= 32;
    let mut plan = SyncPlan {
        scheduled: false,
        workgroup_multiple: if native_warps { target.subgroup_size } else { 1 },
        full_subgroups: native_warps,
    };
    if !function.contains(|op| op.synchronises() || may_race(op)) {
        return Ok(plan);
    }
    if options.whole_warps {
        // It changes no value, and lets the uniformity analysis see that a warp stays within a row.
        let width = Op::System(System::Spec(SpecConstant::BlockX));
        substitute(function, |b, op| (op == width).then(|| b.and(b.block_size(0), !31)));
    }
    make_reducible(function);
    segments::isolate_barriers(function);
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    let counts_threads = function.insts(cfg.order()).any(|inst| is_counted_barrier(function, inst));
    let before_warp_op = cfg.reaching(|block| holds(function, block, is_warp_op));
    let mut spins = spins::find_spin_loops(function, &cfg, &loops);
    let mut doubts = doubts::after_spins(function, &spins);
    let (warps, partings) = loop {
        let warps = Uniformity::new(function, &loops, &before_warp_op, &doubts);
        let (partings, known) = (hazards::find_partings(function, &loops, &warps), doubts.len());
        doubts.extend(doubts::after_partings(function, &partings));
        if doubts.len() == known {
            break (warps, partings);
        }
    };

    // A whole warp that waits for memory outside its block holds up no lane that it waits for.
    spins.retain(|spin| {
        !(native_warps
            && target.subgroup_size == 32
            && spin.is_for_whole_warp
            && warps.exit(spin.header) <= Level::Warp)
    });
    let partings = match native_warps {
        true => partings,
        false => cfg.order().iter().copied().filter(|&block| holds(function, block, is_warp_op)).collect(),
    };
    let unpaused = together::find_unpaused(function, &loops, &warps, &spins);
    let troubles: Vec<Block> =
        partings.iter().copied().chain(spins.iter().flat_map(|spin| spin.latches.clone())).collect();
    let is_padded = (uses_warps || native_warps) && !options.whole_warps;
    let segments = if counts_threads {
        vec![segments::whole(function, &cfg)]
    } else if troubles.is_empty() && exits::keep_in_step(function, &cfg, &doubts, is_padded) {
        Vec::new()
    } else if !troubles.is_empty()
        && !is_padded
        && let Some(together) = exits::find_in_step(function, &cfg, &loops, &doubts)
    {
        segments::around(function, &cfg, troubles, &together)
    } else {
        vec![segments::whole(function, &Cfg::new(function))]
    };

    if native_warps {
        let partings = FxHashSet::from_iter(partings);
        let mut pausing = FxHashSet::default();
        for Segment { blocks, .. } in &segments {
            let parts = blocks.iter().any(|block| partings.contains(block));
            pausing.extend(function.insts(blocks).filter(|inst| parts || !unpaused.contains(inst)));
        }
        let is_native = |inst, op| op == WarpOp::ActiveMask || !pausing.contains(&inst);
        native::lower_warp_ops(function, target.subgroup_size, is_native);
    }
    plan.scheduled = !segments.is_empty();
    if plan.scheduled {
        let scans_warps = counts_threads || function.contains(is_warp_op);
        plan.workgroup_multiple = plan.workgroup_multiple.max(if scans_warps { 32 } else { 1 });
        let subgroup_size = native_warps.then_some(target.subgroup_size);
        let needs = schedule::Needs { scans_warps, counts_threads, subgroup_size };
        schedule::schedule(function, segments, &spins, needs)?;
    }
    clean_up(function);
    Ok(plan)
}

/// Starts the function with a test that sends the workgroup's padding down `padding`.
fn divert_padding(function: &mut Function, padding: Terminator) {
    let (start, entry, away) = (function.entry, function.new_block(), function.new_block());
    function.entry = entry;
    function.blocks[away].terminator = padding;
    let b = Builder::new(function, entry);
    b.branch(is_thread(&b), start, away);
}
