//! Runs a block's threads in software, for the code that Vulkan's barriers and subgroups can't express.
//!
//! A segment of the kernel, or all of it, is cut at each barrier, warp operation and spin, and wrapped in one loop that every
//! invocation repeats together. In each round a thread runs to its next cut, if it is free to, and says
//! what it waits for. `library/scheduler.c` then frees those whose partners have arrived. A thread that
//! has reached the end keeps going round until all have.

use rustc_hash::FxHashSet;

use super::segments::Segment;
use super::spins::Spin;
use super::{is_thread, native};
use crate::abi::FaultKind;
use crate::analysis::{Cfg, reverse_postorder};
use crate::error::Result;
use crate::ir::*;
use crate::library;
use crate::passes::calls::inline_library;
use crate::passes::save_values::{place_save_area, save_values};

#[derive(Clone, Copy)]
pub struct Needs {
    /// Threads wait for lanes of their warp.
    pub scans_warps: bool,
    /// Some barrier has a thread count.
    pub counts_threads: bool,
    /// If a warp operation can skip the round when all its members are active.
    pub subgroup_size: Option<u32>,
}

/// `enum Wait` in `library/scheduler.c`.
#[derive(Clone, Copy)]
enum Wait {
    Exited,
    Yield,
    Shuffle,
    Ballot,
    ActiveMask,
    Barrier,
    Arrive,
}

/// `enum Verdict` in `library/scheduler.c`.
const FREED: u32 = 1;
const FINISHED: u32 = 2;

/// How often a thread that most likely waits for another block polls before it pauses. A round costs far more.
const PATIENCE: u32 = 64;

/// How much code may be copied so that threads that never pause run at full speed.
const PEELED_OPERATIONS: usize = 1000;

/// In registers, each saved word takes a phi at every cut, and Intel's compiler takes minutes to spill them. Past both
/// of these, they wait in local memory.
const FEW_CUTS: usize = 8;
const FEW_PHIS: usize = 128;

/// A place where a thread pauses. `block` ends with `inst`, if there is one, and jumps to `resume`.
struct Cut {
    block: Block,
    inst: Option<Value>,
    resume: Block,
}

/// What a thread carries from round to round.
struct Thread {
    /// Where it resumes, or once it has finished the segment, where it goes on.
    place: Var,
    /// What it waits for, then `members` and `value` of its mailbox.
    request: [Var; 3],
    /// The result of the operation that it waited at.
    answer: Var,
    is_free: Var,
}

pub fn schedule(
    function: &mut Function,
    mut segments: Vec<Segment>,
    spins: &[Spin],
    needs: Needs,
) -> Result<()> {
    let entry = function.entry;
    let [round, polls] = function.prepend(entry, |b| [(); 2].map(|()| b.var(b.u32(0))));
    let cuts: Vec<Vec<Cut>> =
        segments.iter_mut().map(|segment| cut(function, segment, spins, polls)).collect();
    let mut resumes: Vec<Block> = cuts.iter().flatten().map(|cut| cut.resume).collect();
    for segment in &segments {
        resumes.extend(segment.before.iter().flat_map(|&block| function.successors(block)));
        resumes.extend(&segment.after);
    }
    let saved_bytes = save_values(function, &resumes);
    let seldom_pauses =
        spins.iter().all(|spin| spin.is_patient) && !spins.is_empty() && needs.subgroup_size.is_some();
    let most_cuts = cuts.iter().map(Vec::len).max().unwrap_or(0);
    let is_crowded = most_cuts > FEW_CUTS && most_cuts * saved_bytes as usize / 4 > FEW_PHIS;
    place_save_area(function, saved_bytes, is_crowded && !seldom_pauses);

    let cfg = Cfg::new(function);
    let b = &Builder::new(function, entry);
    for (segment, cuts) in segments.iter().zip(&cuts) {
        let is_small = b.function().insts(&segment.blocks).count() * segments.len() <= PEELED_OPERATIONS;
        wrap(b, &cfg, segment, cuts, round, needs, seldom_pauses && is_small)?;
    }
    inline_library(function)
}

/// Puts the scheduler's loop around one segment. If it `peels`, the first round runs a copy from before the loop.
fn wrap(
    b: &Builder,
    cfg: &Cfg,
    segment: &Segment,
    cuts: &[Cut],
    round: Var,
    needs: Needs,
    peels: bool,
) -> Result<()> {
    let word = || b.new_var(Type::I32);
    let thread = Thread {
        place: word(),
        request: [(); 3].map(|()| word()),
        answer: word(),
        is_free: b.new_var(Type::Bool),
    };
    let [header, dispatch, meeting, end] = [(); 4].map(|()| b.new_block());
    let exits = segment.blocks.iter().filter(|&&block| b.function().successors(block).len() == 0);
    let exits: Vec<(u32, Block)> = exits.map(|&block| (segment.after.len() as u32, block)).collect();
    let has_exit = !exits.is_empty() || segment.after.is_empty();
    let to_barriers =
        (0..).zip(&segment.after).map(|(number, &barrier)| (number, cfg.predecessors(barrier)[0]));
    for (number, block) in to_barriers.chain(exits) {
        b.switch_to(block);
        b.set(thread.request[0], Wait::Exited as u32);
        b.set(thread.place, number);
        b.jump(meeting, &[]);
    }
    (0..).zip(cuts).for_each(|(number, cut)| pause(b, cut, number, &thread, meeting, needs));
    let mut resumes: Vec<Block> = cuts.iter().map(|cut| cut.resume).collect();
    for &block in &segment.before {
        b.switch_to(block);
        let start = b.function().blocks[block].terminator.edges()[0].to;
        b.set(thread.place, resumes.len() as u32);
        thread.request.into_iter().zip([Wait::Exited as u32, 0, 0]).for_each(|(var, word)| b.set(var, word));
        b.set(thread.answer, 0);
        b.set(thread.is_free, is_thread(b));
        if peels {
            let copy = copy_until(&mut b.function_mut(), start, meeting);
            b.branch(b.get(thread.is_free), copy, meeting);
        } else {
            resumes.push(start);
            b.jump(header, &[]);
        }
    }

    b.switch_to(header);
    b.branch(b.get(thread.is_free), dispatch, meeting);
    b.switch_to(dispatch);
    let answer = b.get(thread.answer);
    let resume =
        |&to: &Block| Edge { to, args: b.function().blocks[to].params.iter().map(|_| answer).collect() };
    b.dispatch(b.get(thread.place), &resumes.iter().map(resume).collect::<Vec<_>>());

    b.switch_to(meeting);
    b.set(round, b.add(b.get(round), 1));
    let [board, mailboxes] =
        [Reserved::Board, Reserved::Mailboxes].map(|reserved| b.system(System::Reserved(reserved)));
    let [wait, members, value] = thread.request.map(|var| b.get(var));
    let outcome = if needs.scans_warps {
        let args = [
            board,
            mailboxes,
            b.get(round),
            b.bit(b.get(thread.is_free)),
            wait,
            members,
            value,
            b.u32(needs.counts_threads.into()),
        ];
        library::call(b, "meet_in_warps", &args)?[0]
    } else {
        library::call(b, "meet_in_block", &[board, b.get(round), wait])?[0]
    };
    let verdict = b.high(outcome);
    b.set(thread.answer, b.low(outcome));
    b.set(thread.is_free, b.eq(verdict, FREED));
    b.jump_if(b.ult(verdict, FINISHED), header);
    if needs.scans_warps {
        b.if_then(b.ne(verdict, FINISHED), || {
            b.if_then(b.ne(b.and(wait, 7), Wait::Exited as u32), || b.report(FaultKind::Deadlock, b.u64(0)));
            b.leave(Terminator::Jump(end.into()));
        });
    }
    let onward = segment.after.iter().copied().chain(has_exit.then_some(end));
    b.dispatch(b.get(thread.place), &onward.map(Edge::from).collect::<Vec<_>>());
    b.switch_to(end);
    b.terminate(Terminator::Exit);
    Ok(())
}

/// Copies what runs from `start` to the empty block `end`. With one way in, the copy keeps its plain loops.
fn copy_until(function: &mut Function, start: Block, end: Block) -> Block {
    let mut source = function.clone();
    source.entry = start;
    let blocks = reverse_postorder(&source);
    let copies = function.copy_blocks(&source, &blocks, |_, value| value);
    if let Some(index) = blocks.iter().position(|&block| block == end) {
        function.blocks[copies[index]].terminator = Terminator::Jump(end.into());
    }
    copies[0]
}

/// Puts a branch on this back edge, whose first edge is taken once in [`PATIENCE`] times. Both repeat the loop.
fn count_polls(function: &mut Function, latch: Block, index: usize, polls: Var) -> Block {
    let block = function.split_edge(latch, index);
    let repeat = function.blocks[block].terminator.edges()[0].clone();
    let b = Builder::new(function, block);
    b.set(polls, b.add(b.get(polls), 1));
    b.branch(b.eq(b.urem(b.get(polls), PATIENCE), 0), repeat.clone(), repeat);
    block
}

/// The blocks that resume join the segment.
fn cut(function: &mut Function, segment: &mut Segment, spins: &[Spin], polls: Var) -> Vec<Cut> {
    let mut cuts = Vec::new();
    let inside = FxHashSet::from_iter(segment.blocks.iter().copied());
    for spin in spins {
        for &latch in spin.latches.iter().filter(|latch| inside.contains(latch)) {
            let Some(index) = function.successors(latch).position(|to| to == spin.header) else { continue };
            let (from, index) = if spin.is_patient {
                (count_polls(function, latch, index, polls), 0)
            } else {
                (latch, index)
            };
            let resume = function.split_edge(from, index);
            cuts.push(Cut { block: function.split_edge(from, index), inst: None, resume });
        }
    }
    for mut block in segment.blocks.clone() {
        let insts = function.blocks[block].insts.iter().enumerate();
        let points: Vec<usize> =
            insts.filter(|&(_, &inst)| function.op(inst).synchronises()).map(|(index, _)| index).collect();
        // From the end, so that no instruction moves twice.
        let resumes: Vec<Block> =
            points.iter().rev().map(|index| function.split_block(block, index + 1)).collect();
        for resume in resumes.into_iter().rev() {
            let index = function.blocks[block].insts.len() - 1;
            let original = function.blocks[block].insts[index];
            // A copy stays, to keep the arguments in use. The result now comes from the scheduler.
            let Inst { op, ty, args } = function.values[original].clone();
            let inst = function.new_value(op, ty, &args, function.position(original));
            function.blocks[block].insts[index] = inst;
            if ty != Type::None {
                function.turn_into_param(original, resume);
            }
            function.blocks[block].terminator = Terminator::Jump(function.undefined_edge(resume));
            cuts.push(Cut { block, inst: Some(inst), resume });
            block = resume;
        }
    }
    segment.blocks.extend(cuts.iter().map(|cut| cut.resume));
    cuts
}

/// Ends a cut's block with its request, and a jump to where all threads meet.
fn pause(b: &Builder, cut: &Cut, number: u32, thread: &Thread, meeting: Block, needs: Needs) {
    b.switch_to(cut.block);
    let inst = cut.inst.map(|inst| {
        b.function_mut().blocks[cut.block].insts.pop();
        b.inst(inst)
    });
    if let (Some(Inst { op: Op::Warp(op), ty, args }), Some(size)) = (&inst, needs.subgroup_size) {
        let launched = b.sub(b.block_threads(), b.and(b.thread_index(), !31));
        let unlaunched = b.select(b.ult(launched, 32), b.shl(b.u32(!0), b.and(launched, 31)), 0);
        let accounted_for = b.or(native::warp_op(b, WarpOp::ActiveMask, &[], size), unlaunched);
        b.if_then(b.eq(b.and(args[0], b.not(accounted_for)), 0), || {
            let result = native::warp_op(b, *op, args, size);
            b.leave(Terminator::Jump(Edge {
                to: cut.resume,
                args: (*ty != Type::None).then_some(result).into_iter().collect(),
            }));
        });
    }
    let zero = b.u32(0);
    let (wait, detail, members, value) = match inst.as_ref().map(|inst| (inst.op, &inst.args[..])) {
        Some((Op::Warp(WarpOp::Shuffle), &[members, value, source])) => {
            (Wait::Shuffle, source, members, value)
        }
        Some((Op::Warp(WarpOp::Ballot), &[members, predicate])) => {
            (Wait::Ballot, zero, members, b.bit(predicate))
        }
        Some((Op::Warp(WarpOp::Sync), &[members])) => (Wait::Ballot, zero, members, zero),
        Some((Op::Warp(_), _)) => (Wait::ActiveMask, zero, b.u32(number), zero),
        Some((Op::Barrier { wait }, &[id, count])) => {
            (if wait { Wait::Barrier } else { Wait::Arrive }, id, count, zero)
        }
        _ => (Wait::Yield, zero, zero, zero),
    };
    let wait = if needs.scans_warps { b.or(b.shl(detail, 8), wait as u32) } else { b.u32(wait as u32) };
    thread.request.into_iter().zip([wait, members, value]).for_each(|(var, word)| b.set(var, word));
    b.set(thread.place, number);
    b.jump(meeting, &[]);
}
