//! Random whole kernels. A sample's answers are committed; `docs/testing.md` shows how to run thousands.

use std::env;

use crate::programs::{INPUT_WORDS, KERNEL, OUTPUT_WORDS_PER_THREAD, Program, TOTALS};
use crate::{Case, Random, Trial};

const SAMPLE: u64 = 60;
/// Left to itself, Mesa 26 drops a conversion to a float and back (775, 1244), and lavapipe the sign of 0 / x (743, 825).
/// NVIDIA's Vulkan driver loses a flag (6001), and terms of a sum (8062).
const MENDED: [u64; 6] = [743, 775, 825, 1244, 6001, 8062];

pub fn cases() -> Vec<Case> {
    let count =
        env::var("CONFORMANCE_PROGRAMS").map_or(SAMPLE, |count| count.parse().expect("a number of programs"));
    let seeds = (0..count).chain(MENDED.into_iter().filter(|&seed| seed >= count));
    seeds.map(|seed| Case::new(format!("{seed:05}"), move |t| run(t, seed))).collect()
}

fn run(t: &mut Trial, seed: u64) {
    let omitted = t.input().split_whitespace().map(|number| number.parse().expect("a statement's number"));
    let program = Program::generate(seed).without(&omitted.collect());
    let (gpu, shape) = (t.gpu(), program.shape);
    let input = gpu.upload(&Random::new(1).words(INPUT_WORDS));
    let (output, totals) = (gpu.zeroed::<u32>(shape.threads() * OUTPUT_WORDS_PER_THREAD), gpu.zeroed(TOTALS));
    gpu.unoptimised_module(&program.ptx).kernel(KERNEL).launch(shape, &[&input, &output, &totals]);
    let words = [output.read(), totals.read()].concat();
    t.digest("output", &words);
    // Whoever reduces a program wants to see where it goes wrong.
    if !t.input().is_empty() {
        for (thread, words) in words.chunks(OUTPUT_WORDS_PER_THREAD).enumerate() {
            t.observe(format_args!("thread {thread}"), format_args!("{words:x?}"));
        }
    }
}
