//! Random control-flow graphs against a lane-accurate reference.

use std::env;
use std::ops::Range;

use crate::flow::Flow;
use crate::{Case, Trial};

fn check(seeds: Range<u64>, t: &mut Trial) {
    let gpu = t.gpu();
    t.observe("agree with the reference", seeds.map(|seed| Flow::generate(seed).check(gpu)).count());
}

pub fn cases() -> Vec<Case> {
    let case = |name: String, seeds: Range<u64>| Case::new(name, move |t| check(seeds.clone(), t));
    let quick = (0..4).map(|batch| case(format!("sample_{batch}"), batch * 6..batch * 6 + 6));
    let batches = env::var("CONFORMANCE_FLOW_BATCHES").map_or(64, |count| count.parse().expect("a number"));
    let long = (1..=batches).map(|batch| case(format!("many_{batch}"), batch * 48..batch * 48 + 48));
    // Lanes meet at one ballot, some from repeating an inner loop and some an outer.
    let mended = case("nested_loops".to_owned(), 2859..2860).judges_itself();
    quick.chain([mended]).chain(long.map(|case| case.on_request().judges_itself())).collect()
}
