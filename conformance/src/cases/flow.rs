//! Random control-flow graphs against a lane-accurate reference.

use std::env;
use std::ops::Range;

use crate::flow::Flow;
use crate::{Case, Trial};

/// Each is named for how lanes come to meet at a ballot.
const MENDED: [(&str, u64); 3] =
    [("from_nested_loops", 2859), ("on_two_ways_out", 6318), ("after_different_barriers", 14372)];

fn check(seeds: Range<u64>, t: &mut Trial) {
    let gpu = t.gpu();
    t.observe("agree with the reference", seeds.map(|seed| Flow::generate(seed).check(gpu)).count());
}

pub fn cases() -> Vec<Case> {
    let case = |name: String, seeds: Range<u64>| Case::new(name, move |t| check(seeds.clone(), t));
    let quick = (0..4).map(|batch| case(format!("sample_{batch}"), batch * 6..batch * 6 + 6));
    let batches = env::var("CONFORMANCE_FLOW_BATCHES").map_or(64, |count| count.parse().expect("a number"));
    let long = (1..=batches).map(|batch| case(format!("many_{batch}"), batch * 48..batch * 48 + 48));
    let mended = MENDED.map(|(name, seed)| case(name.to_owned(), seed..seed + 1).judges_itself());
    quick.chain(mended).chain(long.map(|case| case.on_request().judges_itself())).collect()
}
