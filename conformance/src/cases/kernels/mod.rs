//! Whole kernels, from `kernels/`. Each file here runs the source of its name.

mod arithmetic;
mod asynchronous;
mod atomics;
mod barriers;
mod benchmarks;
mod calls;
mod control;
mod examples;
mod fallbacks;
mod graphs;
mod heap;
mod lockstep;
mod matrices;
mod memory;
mod printing;
mod rarities;
mod scheduling;
mod staggered;
mod warps;

use std::path::Path;
use std::{env, fs};

use crate::gpu::Module;
use crate::{Case, Gpu, Group, Random, Shape, Trial, groups};

pub const GROUPS: &[Group] = groups![
    arithmetic,
    asynchronous,
    atomics,
    barriers,
    benchmarks,
    calls,
    control,
    examples,
    fallbacks,
    graphs,
    heap,
    lockstep,
    matrices,
    memory,
    printing,
    rarities,
    scheduling,
    staggered,
    warps,
];

// These two match `kernels/common.cuh`.
const INPUT_WORDS: usize = 4096;
const OUTPUT_WORDS_PER_THREAD: usize = 16;

/// Two blocks of two whole warps.
const WHOLE_WARPS: &[Shape] = &[Shape::linear(2, 64)];
/// Also blocks that end in part of a warp.
const ANY_BLOCK: &[Shape] = &[Shape::linear(3, 96), Shape::new([2, 1, 1], [7, 3, 2])];
/// Every kind of block that drivers treat differently.
const EVERY_BLOCK: &[Shape] = &[
    Shape::linear(2, 1),
    Shape::linear(3, 12),
    Shape::linear(2, 33),
    Shape::linear(1, 1024),
    Shape::new([2, 2, 1], [16, 16, 1]),
    Shape::new([2, 3, 2], [5, 3, 7]),
    Shape::new([1, 1, 3], [1, 1, 64]),
];

/// One source's PTX, with a suffix for the names of its cases.
type Build = (&'static str, &'static str);

/// A source's optimised and `-G` builds.
macro_rules! builds {
    ($source:literal) => {
        &[
            ("", super::rebuilt($source).unwrap_or($crate::ptx!($source))),
            (".debug", $crate::ptx!(concat!($source, ".debug"))),
        ]
    };
}
use builds;

/// The source as another compiler built it, if `scripts/test-compiler` is asking.
fn rebuilt(source: &str) -> Option<&'static str> {
    let path = Path::new(&env::var_os("CONFORMANCE_PTX")?).join(source).with_extension("ptx");
    Some(
        fs::read_to_string(&path)
            .unwrap_or_else(|error| panic!("can't read {}: {error}", path.display()))
            .leak(),
    )
}

/// A case for each build of each `KERNEL`, which must write NVIDIA's bits at each of its shapes.
fn kernel_cases(builds: &[Build], kernels: &[(&'static str, &[Shape])]) -> Vec<Case> {
    let case = |(suffix, ptx): Build, (kernel, shapes): (&'static str, &[Shape])| {
        let shapes = shapes.to_vec();
        Case::new(format!("{kernel}{suffix}"), move |t| run_kernel(t, ptx, kernel, &shapes))
    };
    kernels.iter().flat_map(|&kernel| builds.iter().map(move |&build| case(build, kernel))).collect()
}

pub(super) fn run_kernel(t: &mut Trial, ptx: &str, kernel: &str, shapes: &[Shape]) {
    run_loaded(t, |gpu| gpu.module(ptx), kernel, shapes);
}

fn run_loaded(t: &mut Trial, load: impl Fn(Gpu) -> Module, kernel: &str, shapes: &[Shape]) {
    let gpu = t.gpu();
    let input = gpu.upload(&random_input());
    for &shape in shapes {
        // Loaded afresh, since kernels may write the module's variables.
        let module = load(gpu);
        let output = gpu.zeroed::<u32>(shape.threads() * OUTPUT_WORDS_PER_THREAD);
        module.kernel(kernel).launch(shape, &[&input, &output]);
        t.digest_columns(shape, &output.read(), OUTPUT_WORDS_PER_THREAD);
    }
}

fn random_input() -> Vec<u32> {
    Random::new(1).words(INPUT_WORDS)
}
