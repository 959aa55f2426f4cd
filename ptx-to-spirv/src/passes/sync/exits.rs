//! Lets threads exit before a barrier, which Vulkan doesn't.
//!
//! A thread that exits early only clears its `alive` flag. It then follows the control flow that the
//! whole block shares, to each barrier, skipping everything that has an effect or depends on the thread.
//! After each place where threads can exit the block votes, and leaves for real once none is alive:
//! only while one is can the shared path be trusted to be safe and to end.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::{divert_padding, doubts, holds, is_thread, is_warp_op, up_to_barriers};
use crate::analysis::{Cfg, Level, Loops, Uniformity};
use crate::ir::*;
use crate::passes::repair::repair;

/// What a thread runs on its way out is copied for each way there, up to this many times the kernel's size.
const COPY_BUDGET: usize = 2;
/// And this many operations more: the way out of each `assert` has a few hundred.
const COPY_ALLOWANCE: usize = 16_000;

/// An edge that some threads take to their exit while others go on to a barrier.
struct Departure {
    from: Block,
    index: usize,
    /// The blocks that they still run.
    tail: Vec<Block>,
    /// Where the whole block is together again.
    rejoin: Edge,
}

/// What to do in a block that all threads run together, the dead among them.
struct SharedBlock {
    block: Block,
    /// The instructions whose results the dead need too.
    uniform: FxHashSet<Value>,
    /// Where the dead go instead of testing a condition that they don't have.
    instead_of_branch: Option<Terminator>,
    /// Where they go instead of along each edge.
    instead_of_edge: Vec<Option<Terminator>>,
}

/// The blocks that every thread runs, and leaves by one edge. `None` unless all barriers are among them.
pub fn find_in_step(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    doubts: &FxHashSet<Value>,
) -> Option<SecondaryMap<Block, bool>> {
    let matters = &cfg.reaching(|block| holds(function, block, Op::is_barrier));
    let survey =
        Survey { function, cfg, uniformity: Uniformity::new(function, loops, matters, doubts), matters };
    let is_in_step = |&block: &Block| {
        (block, survey.is_shared(block) && survey.uniformity.condition(block) == Level::Block)
    };
    survey.departures()?.is_empty().then(|| cfg.order().iter().map(is_in_step).collect())
}

/// Returns false if threads may be at different barriers. The function then means what it did.
pub fn keep_in_step(function: &mut Function, cfg: &Cfg, doubts: &FxHashSet<Value>, is_padded: bool) -> bool {
    let matters = cfg.reaching(|block| holds(function, block, Op::is_barrier));
    if !matters[function.entry] {
        if is_padded {
            divert_padding(function, Terminator::Exit);
        }
        return true;
    }
    let matters = &add_meeting_places(function, cfg, matters);
    let cfg = &Cfg::new(function);
    let loops = Loops::new(cfg);
    let judge = |doubts: &FxHashSet<Value>| Uniformity::new(function, &loops, matters, doubts);
    let mut survey = Survey { function, cfg, uniformity: judge(doubts), matters };
    let Some(departures) = survey.departures() else { return false };
    if departures.is_empty() && !is_padded {
        return true;
    }
    // Padding needs no such care: it runs in the subgroup of real threads.
    let exposed = doubts::for_the_dead(function, cfg, &survey.haunted(rejoins(&departures)));
    survey.uniformity = judge(&doubts.iter().copied().chain(exposed).collect());
    let Some(departures) = survey.departures() else { return false };
    let votes = rejoins(&departures);
    let haunted = survey.haunted(votes.iter().copied().chain(is_padded.then_some(function.entry)).collect());
    let shared: Vec<SharedBlock> = haunted.into_iter().map(|block| survey.plan(block)).collect();

    let alive = function.vars.push(Type::Bool);
    let original = function.clone();
    departures.into_iter().for_each(|departure| depart(function, &original, departure, alive));
    shared.into_iter().for_each(|shared| guard(function, shared, alive));
    votes.into_iter().for_each(|block| vote(function, block, alive));
    let entry = function.entry;
    function.prepend(entry, |b| b.set(alive, if is_padded { is_thread(b) } else { b.bool(true) }));
    repair(function, |_| None);
    true
}

fn rejoins(departures: &[Departure]) -> Vec<Block> {
    let mut blocks: Vec<Block> = departures.iter().map(|departure| departure.rejoin.to).collect();
    blocks.sort();
    blocks.dedup();
    blocks
}

/// Where a branch can lead to an exit, gives its other edge a block of its own to vote in.
fn add_meeting_places(
    function: &mut Function,
    cfg: &Cfg,
    mut matters: SecondaryMap<Block, bool>,
) -> SecondaryMap<Block, bool> {
    for &block in cfg.order() {
        let stays: Vec<bool> = function.successors(block).map(|to| matters[to]).collect();
        if let [first, second] = stays[..]
            && first != second
        {
            matters[function.split_edge(block, usize::from(second))] = true;
        }
    }
    matters
}

struct Survey<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    uniformity: Uniformity<'a>,
    /// Whether a barrier can be reached from a block.
    matters: &'a SecondaryMap<Block, bool>,
}

impl Survey<'_> {
    fn is_shared(&self, block: Block) -> bool {
        self.matters[block] && self.uniformity.control(block) == Level::Block
    }

    fn shares_barriers(&self) -> bool {
        let is_fine = |&block: &Block| self.is_shared(block) || !holds(self.function, block, Op::is_barrier);
        self.cfg.order().iter().all(is_fine)
    }

    fn onward(&self, block: Block) -> impl Iterator<Item = &Edge> {
        self.function.blocks[block].terminator.edges().iter().filter(|edge| self.matters[edge.to])
    }

    /// An edge by which paths from `start` come back to what the block runs together. All come to one
    /// block, and the arguments that the dead need are the same on each. The others may be anything.
    fn rejoin(&self, start: &Edge) -> Option<Edge> {
        let (mut pending, mut seen) = (vec![start], FxHashSet::default());
        while let Some(edge) = pending.pop() {
            if self.is_shared(edge.to) {
                return Some(edge.clone());
            }
            if seen.insert(edge.to) {
                pending.extend(self.onward(edge.to));
            }
        }
        None
    }

    /// The blocks from which no barrier is on the way to a warp operation that follows the last one.
    fn before_late_warp_ops(&self) -> FxHashSet<Block> {
        let is_late = |&block: &Block| !self.matters[block] && holds(self.function, block, is_warp_op);
        let late = self.cfg.order().iter().copied().filter(is_late);
        up_to_barriers(self.function, late, |block| self.cfg.predecessors(block).iter().copied())
    }

    /// `None` if threads may be at different barriers, or the tails can't be copied.
    fn departures(&self) -> Option<Vec<Departure>> {
        if !self.shares_barriers() {
            return None;
        }
        let (mut departures, before_late_warp_ops) = (Vec::new(), self.before_late_warp_ops());
        let mut budget = COPY_BUDGET * self.function.size() + COPY_ALLOWANCE;
        for &from in self.cfg.order().iter().filter(|&&block| self.matters[block]) {
            let parts = !self.is_shared(from) || self.uniformity.condition(from) > Level::Block;
            let leaving = self.function.successors(from).position(|to| !self.matters[to]);
            let (true, Some(index), Some(staying)) = (parts, leaving, self.onward(from).next()) else {
                continue;
            };
            // Lanes that stay for now may yet meet those that leave, and then there must be one copy to meet in.
            if self.function.successors(from).all(|to| before_late_warp_ops.contains(&to)) {
                return None;
            }
            let mut tail = vec![self.function.blocks[from].terminator.edges()[index].to];
            let (mut seen, mut next) = (FxHashSet::from_iter(tail.clone()), 0);
            while let Some(&block) = tail.get(next) {
                budget = budget.checked_sub(self.function.blocks[block].insts.len() + 1)?;
                tail.extend(self.function.successors(block).filter(|&to| seen.insert(to)));
                next += 1;
            }
            tail.sort_by_key(|&block| self.cfg.rank(block));
            departures.push(Departure { from, index, tail, rejoin: self.rejoin(staying)? });
        }
        Some(departures)
    }

    /// The shared blocks that can be reached from these.
    fn haunted(&self, mut pending: Vec<Block>) -> Vec<Block> {
        let mut haunted = SecondaryMap::<Block, bool>::new();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut haunted[block], true) {
                pending.extend(self.onward(block).map(|edge| edge.to));
            }
        }
        self.cfg.order().iter().copied().filter(|&block| haunted[block] && self.is_shared(block)).collect()
    }

    fn plan(&self, block: Block) -> SharedBlock {
        let data = &self.function.blocks[block];
        let detour = |edge: Option<&Edge>| {
            edge.and_then(|edge| self.rejoin(edge)).map_or(Terminator::Exit, Terminator::Jump)
        };
        let instead_of_branch =
            (self.uniformity.condition(block) > Level::Block).then(|| detour(self.onward(block).next()));
        let instead = |edge: &Edge| {
            (instead_of_branch.is_none() && !self.is_shared(edge.to)).then(|| detour(Some(edge)))
        };
        SharedBlock {
            block,
            uniform: data
                .insts
                .iter()
                .copied()
                .filter(|&inst| self.uniformity.value(inst, block) == Level::Block)
                .collect(),
            instead_of_edge: data.terminator.edges().iter().map(instead).collect(),
            instead_of_branch,
        }
    }
}

/// Sends the threads that leave through a copy of their tail, and then on, dead.
fn depart(function: &mut Function, original: &Function, departure: Departure, alive: Var) {
    let copies = function.copy_blocks(original, &departure.tail, |_, value| value);
    function.blocks[departure.from].terminator.edges_mut()[departure.index].to = copies[0];
    for block in copies {
        if let Terminator::Exit = function.blocks[block].terminator {
            let b = Builder::new(function, block);
            b.set(alive, b.bool(false));
            b.terminate(Terminator::Jump(departure.rejoin.clone()));
        }
    }
}

fn guard(function: &mut Function, shared: SharedBlock, alive: Var) {
    let data = &mut function.blocks[shared.block];
    let (insts, mut terminator) = (std::mem::take(&mut data.insts), std::mem::take(&mut data.terminator));
    let b = Builder::new(function, shared.block);
    // What only the living run is gathered under as few tests as it can be.
    let mut for_living: Vec<Value> = Vec::new();
    let flush = |insts: &mut Vec<Value>| {
        if !insts.is_empty() {
            b.if_then(b.get(alive), || insts.drain(..).for_each(|inst| b.append(inst)));
        }
    };
    for inst in insts {
        let (op, is_uniform) = (b.inst(inst).op, shared.uniform.contains(&inst));
        if op.is_pure() && (is_uniform || for_living.is_empty()) && !op.can_trap() {
            b.append(inst);
        } else if is_uniform || op.is_barrier() {
            flush(&mut for_living);
            b.append(inst);
        } else {
            for_living.push(inst);
        }
    }
    flush(&mut for_living);

    let block_of =
        |terminator| b.function_mut().blocks.push(BlockData { terminator, ..BlockData::default() });
    if let Some(instead) = shared.instead_of_branch {
        b.jump_if(b.not(b.get(alive)), block_of(instead));
    }
    let end = b.block();
    for (edge, instead) in terminator.edges_mut().iter_mut().zip(shared.instead_of_edge) {
        let Some(instead) = instead else { continue };
        b.switch_to(b.new_block());
        b.branch(b.get(alive), std::mem::replace(edge, b.block().into()), block_of(instead));
    }
    b.switch_to(end);
    b.terminate(terminator);
}

/// Starts the block with a vote that ends every thread if none is alive.
fn vote(function: &mut Function, block: Block, alive: Var) {
    let (rest, end) = (function.split_block(block, 0), function.new_block());
    function.blocks[end].terminator = Terminator::Exit;
    let b = Builder::new(function, block);
    b.branch(b.any_across_barrier(b.u32(0), || b.barrier(), b.get(alive)), rest, end);
}
