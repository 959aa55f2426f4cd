//! Nested ifs and loops, as programs have them, with jumps to anywhere thrown in.

use super::{Level, Members, Step};
use crate::Random;

struct Generator<'r> {
    random: &'r mut Random,
    steps: Vec<Step>,
    /// The branches that get their target once every label is known.
    wild: Vec<usize>,
    /// One in how many statements jumps anywhere, exits, or synchronises where threads may be apart.
    wildness: [u32; 3],
    barriers: bool,
    warps: bool,
}

pub(super) fn steps(random: &mut Random) -> Vec<Step> {
    // Tame programs reach the compiler's fast paths, and wild ones its general ones.
    let wildness =
        [random.pick(&[4, 12, 1000, 1000]), random.pick(&[5, 12, 1000]), random.pick(&[2, 10, 1000, 1000])];
    let (barriers, warps) = (!random.one_in(4), !random.one_in(3));
    let mut generator = Generator { random, steps: Vec::new(), wild: Vec::new(), wildness, barriers, warps };
    for _ in 0..3 {
        generator.sequence(Level::Block, 3);
    }
    generator.label();
    let Generator { mut steps, wild, .. } = generator;
    steps.push(Step::Exit);
    let labels: Vec<usize> = (0..steps.len()).filter(|&index| matches!(steps[index], Step::Label)).collect();
    for index in wild {
        let later = &labels[labels.partition_point(|&label| label < index)..];
        match &mut steps[index] {
            Step::Branch { to, .. } => *to = random.pick(&labels),
            Step::Table { to, .. } => *to = to.map(|_| random.pick(later)),
            _ => {}
        }
    }
    steps
}

impl Generator<'_> {
    fn push(&mut self, step: Step) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn label(&mut self) -> usize {
        self.push(Step::Label)
    }

    /// Makes an earlier jump lead here.
    fn land(&mut self, jump: usize) {
        let label = self.label();
        if let Step::Branch { to, .. } | Step::Jump(to) = &mut self.steps[jump] {
            *to = label;
        }
    }

    fn branch(&mut self, level: Level, chance: u32, to: usize) -> usize {
        self.push(Step::Branch { die: level.into(), chance, to })
    }

    /// `together` says which threads run it together, wild jumps aside.
    fn sequence(&mut self, together: Level, depth: u32) {
        for _ in 0..1 + self.random.below(3) {
            self.statement(together, depth);
            let constant = self.random.u32();
            self.push(Step::Mix(constant));
        }
    }

    fn statement(&mut self, together: Level, depth: u32) {
        let level = self.random.pick(&[Level::Block, Level::Block, Level::Warp, Level::Thread]).max(together);
        let [jumps, exits, reckless] = self.wildness.map(|chances| self.random.one_in(chances));
        if jumps {
            let is_table = self.random.one_in(4);
            let jump = if is_table {
                self.push(Step::Table { die: level.into(), to: [0; 4] })
            } else {
                self.branch(level, 6, 0)
            };
            self.wild.push(jump);
        } else if exits {
            let level = self.random.pick(&[level, Level::Thread]);
            let skip = self.branch(level, 13, 0);
            self.push(Step::Exit);
            self.land(skip);
        } else if depth == 0 || self.random.one_in(2) {
            self.synchronise(if reckless { Level::Block } else { together });
        } else if self.random.one_in(3) {
            self.repeat(level, depth - 1);
        } else {
            self.choose(level, depth - 1);
        }
    }

    fn choose(&mut self, level: Level, depth: u32) {
        let mut skip = self.branch(level, 7, 0);
        self.sequence(level, depth);
        if self.random.one_in(2) {
            let over = self.push(Step::Jump(0));
            self.land(std::mem::replace(&mut skip, over));
            self.sequence(level, depth);
        }
        self.land(skip);
    }

    fn repeat(&mut self, level: Level, depth: u32) {
        let top = self.label();
        self.sequence(level, depth);
        let leave = self.random.one_in(2).then(|| self.branch(level, 3, 0));
        if leave.is_some() {
            self.sequence(level, depth);
        }
        self.branch(level, 11, top);
        leave.into_iter().for_each(|jump| self.land(jump));
    }

    fn synchronise(&mut self, together: Level) {
        let members = self.random.pick(&[Members::Warp, Members::Warp, Members::OwnHalf]);
        let distance = 1 + self.random.below(if members == Members::Warp { 31 } else { 15 });
        match self.random.below(4) {
            0 | 1 if self.barriers && together == Level::Block => {
                self.steps.push(Step::Exchange(distance * 3))
            }
            _ if !self.warps || together == Level::Thread => {}
            0 | 2 => self.steps.push(Step::Ballot(members)),
            _ => self.steps.extend([Step::RollCall(members), Step::Shuffle(members, distance)]),
        }
    }
}
