//! Random control-flow graphs with barriers and warp operations in them, and what they must compute.
//!
//! A program is a list of steps that may jump anywhere. [`reference`] runs it one thread at a time, by
//! the ISA's rules, and [`ptx`] spells it for a driver.

mod nested;
mod ptx;
mod reference;
mod tangled;

use crate::{Gpu, Random, Shape};

/// Which threads draw the same numbers when they decide a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Block,
    Warp,
    Thread,
}

/// A generator of numbers that decides branches, with fuel for those that go backwards.
#[derive(Clone, Copy, Debug)]
struct Die {
    level: Level,
    set: u32,
}

impl Die {
    const SETS: u32 = 9;
    const COUNT: usize = 3 * Self::SETS as usize;

    fn index(self) -> usize {
        3 * self.set as usize + self.level as usize
    }
}

impl From<Level> for Die {
    fn from(level: Level) -> Self {
        Self { level, set: 0 }
    }
}

/// The lanes that a warp operation names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Members {
    Warp,
    OwnHalf,
}

/// A thread stirs whatever it hears from others into its sum.
#[derive(Clone, Copy, Debug)]
enum Step {
    Label,
    /// Stirs a constant into the thread's sum, so that the sum tells its path.
    Mix(u32),
    /// Jumps to a step with a chance of so many sixteenths. A jump backwards burns fuel, or isn't taken.
    Branch {
        die: Die,
        chance: u32,
        to: usize,
    },
    /// Jumps forwards to one of four.
    Table {
        die: Die,
        to: [usize; 4],
    },
    Jump(usize),
    /// Adds what was heard last to a die, so that branches depend on it.
    Steer(Die),
    /// Posts the sum in shared memory, meets the block, and hears that of the thread so far ahead.
    Exchange(u32),
    /// The same, but all hear this thread.
    Announce(u32),
    /// Meets the block at another barrier, and hears how many sums are odd.
    Count,
    /// Hears which members' sums are odd.
    Ballot(Members),
    /// Notes which members are there, for the shuffle that follows.
    RollCall(Members),
    /// Hears the sum of the lane whose number differs in these bits, if it is there.
    Shuffle(Members, u32),
    /// Hears the sum of this lane, if it is there.
    Broadcast(u32),
    /// Hears the members' sums, added.
    Total(Members),
    /// Hears which members' sums end in the same two bits as its own.
    Match(Members),
    /// A loop that seems to wait for another block, and ends at once.
    Poll,
    /// A loop that seems to wait for a lock, and that lanes leave at different times.
    Spin,
    /// Posts the sum as `Exchange` does, and writes it out.
    Exit,
}

const FUEL: u32 = 6;
const MULTIPLIER: u32 = 0x2c92_77b5;
const INCREMENT: u32 = 0xac56_4b05;

#[derive(Clone, Copy, Debug)]
pub enum Family {
    Nested,
    Tangled,
}

pub struct Flow {
    seed: u64,
    steps: Vec<Step>,
    blocks: u32,
    block: [u32; 3],
    expected: Vec<u32>,
}

impl Flow {
    /// The first program from this seed in which no thread waits for ever.
    pub fn generate(family: Family, seed: u64) -> Self {
        let mut random = Random::new(seed);
        loop {
            let block = random.pick(&[
                [64, 1, 1],
                [96, 1, 1],
                [32, 1, 1],
                [70, 1, 1],
                [12, 1, 1],
                [8, 5, 2],
                [16, 8, 1],
            ]);
            let (steps, blocks) = match family {
                Family::Nested => (nested::steps(&mut random), 2),
                Family::Tangled => (tangled::steps(&mut random), 4),
            };
            let sums = (0..blocks).map(|index| reference::run(&steps, index, block.iter().product()));
            if let Some(sums) = sums.collect::<Option<Vec<_>>>() {
                return Self { seed, steps, blocks, block, expected: sums.concat() };
            }
        }
    }

    /// Panics unless the driver computes what the reference does.
    pub fn check(&self, gpu: Gpu) {
        let (text, shape) = (self.ptx(), Shape::new([self.blocks, 1, 1], self.block));
        let (module, out) = (gpu.module(&text), gpu.zeroed::<u32>(self.expected.len()));
        let locks = gpu.zeroed::<u32>(self.expected.len());
        module.kernel("flow").launch(shape, &[&out, &locks]);
        let sums = out.read();
        let wrong: Vec<usize> =
            (0..sums.len()).filter(|&thread| sums[thread] != self.expected[thread]).collect();
        assert!(wrong.is_empty(), "seed {} with {shape}: threads {wrong:?} are wrong in\n{text}", self.seed);
    }
}
