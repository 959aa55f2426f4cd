//! The cases that `vkcuda doctor --full` runs. Their answers are built in.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::answers::Answers;
use super::{Case, PoolOptions, run_cases};
use crate::cases;

macro_rules! with_answers {
    ($($group:literal),* $(,)?) => {
        &[$(($group, include_str!(concat!("../../answers/", $group, ".txt")))),*]
    };
}

/// What depends most on the GPU and its driver.
const GROUPS: &[(&str, &str)] = with_answers![
    "kernels.benchmarks",
    "kernels.warps",
    "kernels.barriers",
    "kernels.atomics",
    "kernels.memory",
    "kernels.scheduling",
    "kernels.control",
    "kernels.calls",
    "kernels.arithmetic",
    "kernels.fallbacks",
    "kernels.heap",
    "kernels.matrices",
    "api.copy",
    "api.managed",
    "api.ordering",
    "api.texture_reads",
    "sweep.default_mode",
    "sweep.integer",
    "sweep.float",
    "sweep.warp",
    "flow",
];

/// What came of one case.
pub struct Verdict<'a> {
    pub name: &'a str,
    pub duration: Duration,
    /// None if it passed.
    pub problems: Vec<String>,
}

/// Runs cases until the pool's deadline, and returns how many there are in all.
pub fn self_test(pool: &PoolOptions, mut report: impl FnMut(Verdict)) -> Result<usize> {
    let answers = GROUPS.iter().map(|&(group, text)| Ok((group, Answers::parse(text)?)));
    let answers: HashMap<_, _> = answers.collect::<Result<_>>()?;
    let cases = breadth_first();
    run_cases(&cases, pool, |case, outcome| {
        if outcome.timed_out && pool.deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            return;
        }
        let mut problems = match outcome.faults.is_empty() {
            true => answers[case.split_name().0].differences(case, &outcome.observations),
            false => outcome.faults,
        };
        if !problems.is_empty() {
            problems.extend(outcome.stderr.lines().map(str::to_owned));
        }
        report(Verdict { name: &case.name, duration: outcome.duration, problems });
    });
    Ok(cases.len())
}

/// The first case of each group, then the second, so that a slow machine sees something of all.
fn breadth_first() -> Vec<Case> {
    let all = cases::all();
    let groups = GROUPS.iter().filter_map(|&(name, _)| all.iter().find(|group| group.name() == name));
    // Those that run alone make the driver fail on purpose.
    let is_wanted = |case: &Case| !(case.alone || case.on_request || case.name.ends_with(".debug"));
    let mut ranked: Vec<_> =
        groups.flat_map(|group| group.qualified_cases().filter(is_wanted).enumerate()).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, case)| case).collect()
}
