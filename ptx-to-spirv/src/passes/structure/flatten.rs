//! Lays nested statements out as blocks that name their merges.

use super::statements::{Program, Route, Sequence, Statement, Test};
use crate::analysis::{Cfg, Loops};
use crate::error::{Error, Result};
use crate::ir::{Block, Builder, Construct, Function, Terminator, Value};
use crate::limits::MAX_NESTING;

enum Step<'p> {
    Run(&'p [Statement]),
    /// Ends the current block with a jump, and carries on in another.
    Jump {
        to: Block,
        resume: Block,
    },
    /// A construct has ended.
    Leave {
        is_loop: bool,
    },
}

pub fn flatten(function: &mut Function, loops: &Loops, program: &Program) -> Result<()> {
    function.entry = function.new_block();
    let entry = function.entry;
    let b = &Builder::new(function, entry);
    let run = |sequence: Sequence| Step::Run(&program.sequences[sequence]);
    let head = |construct| b.function_mut().blocks[b.block()].construct = Some(construct);
    let mut steps = vec![run(program.sequences.len() - 1)];
    let (mut loop_merges, mut depth) = (Vec::new(), 0);
    while let Some(step) = steps.pop() {
        let statement = match step {
            Step::Run([]) => continue,
            Step::Run([statement, rest @ ..]) => {
                steps.push(Step::Run(rest));
                statement
            }
            Step::Jump { to, resume } => {
                b.jump(to, &[]);
                b.switch_to(resume);
                continue;
            }
            Step::Leave { is_loop } => {
                loop_merges.truncate(loop_merges.len() - usize::from(is_loop));
                depth -= 1;
                continue;
            }
        };
        match statement {
            Statement::Code(block) => code(b, loops, program, *block),
            Statement::Sequence(sequence) => steps.push(run(*sequence)),
            Statement::End(terminator) => b.leave(terminator.clone()),
            Statement::Break => b.leave(
                loop_merges
                    .last()
                    .map_or(Terminator::Unreachable, |&merge: &Block| Terminator::Jump(merge.into())),
            ),
            Statement::If(test, arms) => {
                let merge = b.new_block();
                let starts = arms.map(|arm| arm.map_or(merge, |_| b.new_block()));
                b.branch(condition(b, test), starts[0], starts[1]);
                head(Construct::Selection { merge });
                steps.push(Step::Leave { is_loop: false });
                let mut resume = merge;
                for (start, arm) in starts.into_iter().zip(arms).rev() {
                    if let Some(arm) = arm {
                        steps.extend([Step::Jump { to: merge, resume }, run(*arm)]);
                        resume = start;
                    }
                }
                b.switch_to(resume);
                depth += 1;
            }
            Statement::Loop(body) => {
                let [header, start, latch, merge] = [(); 4].map(|()| b.new_block());
                b.jump(header, &[]);
                b.switch_to(header);
                b.jump(start, &[]);
                head(Construct::Loop { merge, latch });
                b.switch_to(start);
                let (repeat, finish) =
                    (Step::Jump { to: header, resume: merge }, Step::Jump { to: latch, resume: latch });
                steps.extend([Step::Leave { is_loop: true }, repeat, finish, run(*body)]);
                loop_merges.push(merge);
                depth += 1;
            }
        }
        if depth > MAX_NESTING {
            return Err(too_deep());
        }
    }
    Ok(())
}

/// Refuses at once what [`flatten`] would refuse, since the passes before it slow down with depth.
pub fn refuse_deep_loops(function: &Function) -> Result<()> {
    let cfg = Cfg::new(function);
    if cfg.order().len() <= MAX_NESTING as usize || !cfg.is_reducible() {
        return Ok(());
    }
    let loops = Loops::new(&cfg);
    let is_too_deep =
        |&block: &Block| loops.is_header(block) && loops.around(block).nth(MAX_NESTING as usize).is_some();
    if cfg.order().iter().any(is_too_deep) { Err(too_deep()) } else { Ok(()) }
}

fn too_deep() -> Error {
    Error::limit(format!("control flow is nested more than {MAX_NESTING} deep"))
}

fn condition(b: &Builder, test: &Test) -> Value {
    match test {
        Test::Value(value) => *value,
        Test::Flag(flag) => b.get(*flag),
        Test::Label(label, numbers) if numbers.start() == numbers.end() => {
            b.eq(b.get(*label), *numbers.start())
        }
        Test::Label(label, numbers) => {
            b.ule(b.sub(b.get(*label), *numbers.start()), numbers.end() - numbers.start())
        }
    }
}

/// Flags are set before the branch, from its condition, which leaves most arms that only jump empty.
fn code(b: &Builder, loops: &Loops, program: &Program, block: Block) {
    let data = std::mem::take(&mut b.function_mut().blocks[block]);
    data.insts.into_iter().for_each(|inst| b.append(inst));
    for (index, edge) in data.terminator.edges().iter().enumerate() {
        let taken = || match data.terminator {
            Terminator::Branch(condition, _) if index == 0 => condition,
            Terminator::Branch(condition, _) => b.not(condition),
            _ => b.bool(true),
        };
        // A back edge must leave its header's route alone: that guard is behind us.
        match program.routes[edge.to].filter(|_| !loops.is_back_edge(block, edge.to)) {
            Some(Route::Flag(flag)) => b.set(flag, taken()),
            Some(Route::Label(label, number)) => b.set(label, b.select(taken(), b.u32(number), b.get(label))),
            None => {}
        }
        let escapes = &program.escapes[block];
        for &flag in &escapes[index] {
            b.set(flag, if escapes[1 - index].contains(&flag) { b.bool(true) } else { taken() });
        }
    }
}
