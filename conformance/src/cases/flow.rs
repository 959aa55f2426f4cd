//! Random control-flow graphs against a lane-accurate reference.

use std::env;
use std::ops::Range;

use crate::Case;
use crate::flow::Family::{self, Nested, Tangled};
use crate::flow::Flow;

/// Each is named for how lanes come to meet.
const MENDED: [(&str, Family, u64); 3] = [
    ("from_nested_loops", Nested, 2859),
    ("on_two_ways_out", Nested, 6318),
    ("after_different_barriers", Nested, 14372),
];

fn case(name: impl Into<String>, family: Family, seeds: Range<u64>) -> Case {
    Case::new(name, move |t| {
        let gpu = t.gpu();
        let checked = seeds.clone().map(|seed| Flow::generate(family, seed).check(gpu));
        t.observe("agree with the reference", checked.count());
    })
}

pub fn cases() -> Vec<Case> {
    let batch = |name: &str, family, size: u64, number: u64| {
        case(format!("{name}_{number}"), family, number * size..(number + 1) * size)
    };
    let recorded = (0..4).map(|number| batch("sample", Nested, 6, number));
    let mended = MENDED.map(|(name, family, seed)| case(name, family, seed..seed + 1));
    let batches = env::var("CONFORMANCE_FLOW_BATCHES").map_or(64, |count| count.parse().expect("a number"));
    let many = (1..=batches).flat_map(|number| {
        [batch("many_nested", Nested, 48, number), batch("many_tangled", Tangled, 48, number)]
    });
    let unrecorded =
        mended.into_iter().chain([case("tangles", Tangled, 0..12)]).chain(many.map(Case::on_request));
    recorded.chain(unrecorded.map(Case::judges_itself)).collect()
}
