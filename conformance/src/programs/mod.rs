//! A seeded generator of whole kernels in PTX: arithmetic, control flow, every kind of memory, barriers, warp
//! operations and calls.
//!
//! Each program ends, and has one right result on any correct driver. It gets there by construction: see
//! [`control::Company`] for who may synchronise where, and [`memory`] for who may touch what.

mod arithmetic;
mod control;
mod function;
mod memory;
pub mod reduce;

use std::collections::BTreeSet;

use self::function::{Callee, Function};
use crate::{Random, Shape};

pub const INPUT_WORDS: usize = 4096;
/// Eight for the thread's registers, then eight that it uses as memory.
pub const OUTPUT_WORDS_PER_THREAD: usize = 16;
/// The words that all threads update atomically.
pub const TOTALS: usize = 4;

const BLOCKS: [[u32; 3]; 8] =
    [[32, 1, 1], [64, 1, 1], [128, 1, 1], [96, 1, 1], [16, 4, 1], [45, 1, 1], [7, 1, 1], [5, 3, 5]];

const HEADER: &str = ".version 7.8\n.target sm_80\n.address_size 64\n";

/// Lines around each statement. A program stays sound without any of them.
const OPEN: &str = "// {";
const CLOSE: &str = "// }";

/// Takes pointers to its input, its output and its totals.
pub const KERNEL: &str = "program";

pub struct Program {
    pub shape: Shape,
    pub ptx: String,
}

impl Program {
    pub fn generate(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let shape = Shape::new([2, 1, 1], random.pick(&BLOCKS));
        let mut ptx = format!("// Launch as {shape}\n{HEADER}{}", memory::variables(&mut random));
        let may_exit = random.one_in(3);
        let mut callees: Vec<Callee> = Vec::new();
        for index in 0..random.below(3) {
            let callee = Callee { name: format!("function{index}"), synchronises: random.one_in(3) };
            ptx += &Function::new(shape, &callees, may_exit, &mut random).callee(&callee);
            callees.push(callee);
        }
        ptx += &Function::new(shape, &callees, may_exit, &mut random).kernel();
        Self { shape, ptx }
    }

    /// The lines outside these statements, each with the numbers of those that it is in.
    fn lines(&self, omitted: &BTreeSet<usize>) -> impl Iterator<Item = (&str, Vec<usize>)> {
        let (mut count, mut inside) = (0, Vec::new());
        self.ptx.lines().filter_map(move |line| {
            match line {
                OPEN => {
                    inside.push(count);
                    count += 1;
                }
                CLOSE => _ = inside.pop(),
                _ if inside.iter().any(|number| omitted.contains(number)) => {}
                _ => return Some((line, inside.clone())),
            }
            None
        })
    }

    fn statements(&self, omitted: &BTreeSet<usize>) -> BTreeSet<usize> {
        self.lines(omitted).flat_map(|(_, inside)| inside).collect()
    }

    /// Leaves out these statements, and the lines that mark all of them.
    pub fn without(&self, omitted: &BTreeSet<usize>) -> Self {
        Self { shape: self.shape, ptx: self.lines(omitted).flat_map(|(line, _)| [line, "\n"]).collect() }
    }
}
