//! Values that look the same for a whole warp or block, and aren't. The ISA fixes each result.

use crate::{Case, Shape};

const PTX: &str = include_str!("../../../kernels/staggered.ptx");
const THREADS: u32 = 64;

fn case(kernel: &'static str, expected: fn(u32) -> u32) -> Case {
    let case = Case::new(kernel, move |t| {
        let gpu = t.gpu();
        let [out, memory] = [THREADS as usize, 4].map(|words| gpu.zeroed::<u32>(words));
        gpu.module(PTX).kernel(kernel).launch(Shape::linear(1, THREADS), &[&out, &memory]);
        assert_eq!(out.read(), Vec::from_iter((0..THREADS).map(expected)));
    });
    case.judges_itself()
}

pub fn cases() -> Vec<Case> {
    vec![
        case("branch_on_ticket", |_| 0xcccc_cccc),
        case("branch_on_ballot", |_| 0x5555_5555),
        case("lone_survivor", |thread| if thread == THREADS - 1 { 7 } else { 0 }),
    ]
}
