//! Sums that end in one warp with no `__syncwarp`. The ISA doesn't promise them, but much old code has them.

use crate::{Case, Random, Shape};

const PTX: &str = include_str!("../../../kernels/lockstep.ptx");
const BLOCKS: u32 = 3;
const THREADS: u32 = 64;

fn case(kernel: &'static str) -> Case {
    let case = Case::new(kernel, move |t| {
        let gpu = t.gpu();
        let terms = Random::new(1).words((BLOCKS * THREADS) as usize);
        let (out, memory) = (gpu.zeroed::<u32>(BLOCKS as usize), gpu.upload(&terms));
        gpu.module(PTX).kernel(kernel).launch(Shape::linear(BLOCKS, THREADS), &[&out, &memory]);
        let sum = |terms: &[u32]| terms.iter().copied().fold(0, u32::wrapping_add);
        assert_eq!(out.read(), Vec::from_iter(terms.chunks(THREADS as usize).map(sum)));
    });
    case.judges_itself()
}

pub fn cases() -> Vec<Case> {
    vec![case("sum_in_shared"), case("sum_in_place")]
}
