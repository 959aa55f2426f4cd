//! The two things to do with a selection of cases: check them, or record them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::answers::Answers;
use super::{Case, Group, Outcome, PoolOptions, run_cases, select};
use crate::gpu::{self, Gpu};

/// How many lines of each kind a failure prints without `--verbose`.
const BRIEF_LINES: usize = 20;

#[derive(clap::Args)]
pub struct CommonOptions {
    /// Run the cases whose `group/case` name contains one of these [default: all]
    filters: Vec<String>,
    /// Leave out the cases whose name contains this
    #[arg(long)]
    skip: Vec<String>,
    /// Leave out the cases that run only on request, even if a filter starts their name
    #[arg(long)]
    ordinary: bool,
    /// Of the cases that match, run every Nth, starting with the Ith (from 0)
    #[arg(long, value_name = "I/N", value_parser = parse_shard, default_value = "0/1")]
    shard: (usize, usize),
    /// The folder of recorded answers [default: conformance/answers]
    #[arg(long)]
    answers: Option<PathBuf>,
    /// Print every case with its time, and failures in full
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    pool: PoolOptions,
}

#[derive(clap::Args)]
pub struct CheckOptions {
    #[command(flatten)]
    common: CommonOptions,
    /// Have vkcuda run under the validation layers, and put every module that it makes through spirv-val
    #[arg(long)]
    validate: bool,
    /// Fail unless each function that vkcuda implements both succeeds and fails in these cases
    #[arg(long)]
    coverage: bool,
}

#[derive(clap::Args)]
pub struct RecordOptions {
    #[command(flatten)]
    common: CommonOptions,
    /// Where to write the groups' files, which keep the answers of cases not run [default: the answers]
    #[arg(long)]
    out: Option<PathBuf>,
}

fn parse_shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(first, step)| first.parse().ok().zip(step.parse().ok()));
    numbers.filter(|(first, step)| first < step).ok_or("expected I/N, with I under N")
}

impl CommonOptions {
    fn cases(&self, groups: &[Group]) -> Result<Vec<Case>> {
        let (first, step) = self.shard;
        let matching = select(groups, &self.filters, &self.skip).into_iter();
        let cases = Vec::from_iter(
            matching.filter(|case| !(self.ordinary && case.on_request)).skip(first).step_by(step),
        );
        ensure!(!cases.is_empty(), "no case matches");
        let mut names = BTreeSet::new();
        for case in &cases {
            ensure!(names.insert(&case.name), "two cases are named {}", case.name);
        }
        Ok(cases)
    }

    fn answers_folder(&self) -> PathBuf {
        self.answers.clone().unwrap_or_else(|| crate::folder().join("answers"))
    }

    fn load_answers(&self, cases: &[Case]) -> Result<BTreeMap<String, Answers>> {
        let groups: BTreeSet<_> = cases.iter().map(|case| case.split_name().0).collect();
        let folder = self.answers_folder();
        groups.into_iter().map(|group| Ok((group.to_owned(), Answers::load(&folder, group)?))).collect()
    }

    /// Runs the cases and prints a report. `judge` finds what is wrong beyond crashes.
    fn run(&self, cases: &[Case], mut judge: impl FnMut(&Case, &Outcome) -> Vec<String>) -> bool {
        let start = Instant::now();
        let mut failed = Vec::new();
        run_cases(cases, &self.pool, |case, outcome| {
            let problems = if outcome.faults.is_empty() { judge(case, &outcome) } else { outcome.faults };
            let seconds = outcome.duration.as_secs_f64();
            if !problems.is_empty() {
                println!("FAILED {} ({seconds:.1} s)", case.name);
                self.print_lines("  ", problems.iter().map(String::as_str));
                self.print_lines("  | ", outcome.stderr.lines().chain(outcome.stdout.lines()));
                failed.push(case.name.clone());
            } else if self.verbose {
                println!("ok     {} ({seconds:.1} s)", case.name);
            }
        });
        failed.sort();
        if !failed.is_empty() {
            println!("\nFailed: {}", failed.join(" "));
        }
        let (passed, seconds) = (cases.len() - failed.len(), start.elapsed().as_secs_f64());
        println!("{passed} passed, {} failed, in {seconds:.1} s", failed.len());
        failed.is_empty()
    }

    fn print_lines<'a>(&self, prefix: &str, lines: impl Iterator<Item = &'a str>) {
        let mut lines = lines.filter(|line| !line.is_empty());
        let limit = if self.verbose { usize::MAX } else { BRIEF_LINES };
        lines.by_ref().take(limit).for_each(|line| println!("{prefix}{line}"));
        if let more @ 1.. = lines.count() {
            println!("{prefix}... and {more} more (see --verbose)");
        }
    }
}

/// Compares a driver with the recorded answers. True if all is well.
pub fn check(groups: &[Group], options: CheckOptions) -> Result<bool> {
    let CheckOptions { mut common, validate, coverage } = options;
    let cases = common.cases(groups)?;
    let answers = common.load_answers(&cases)?;
    let modules = validate.then(tempfile::tempdir).transpose()?;
    let mut set = |name: &str, value: &str| common.pool.environment.push((name.to_owned(), value.to_owned()));
    if std::env::var_os("VKCUDA_CHECK").is_none() {
        // Run the code that a GPU gets, on CPU devices too.
        set("VKCUDA_CHECK", "0");
    }
    if let Some(modules) = &modules {
        set("VKCUDA_VALIDATE", "1");
        set("VKCUDA_DUMP_DIR", modules.path().to_str().context("the temporary folder's name isn't Unicode")?);
        // A kernel from the cache would not be translated, and so not be dumped.
        set("CUDA_CACHE_DISABLE", "1");
    }
    let mut calls = BTreeSet::new();
    let mut passed = common.run(&cases, |case, outcome| {
        calls.extend(outcome.calls.iter().cloned());
        answers[case.split_name().0].differences(case, &outcome.observations)
    });
    for gap in super::coverage::gaps(&calls).filter(|_| coverage) {
        println!("UNCOVERED {gap}");
        passed = false;
    }
    Ok(modules.map_or(Ok(true), |modules| validate_modules(modules.path()))? && passed)
}

fn validate_modules(folder: &Path) -> Result<bool> {
    let (mut valid, mut invalid) = (0, 0);
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_none_or(|extension| extension != "spv") {
            continue;
        }
        let result = Command::new("spirv-val").args(["--target-env", "vulkan1.2"]).arg(&path).output();
        let result = result.context("can't run spirv-val: see docs/testing.md")?;
        if result.status.success() {
            valid += 1;
        } else {
            invalid += 1;
            let name = path.file_name().unwrap_or_default().display();
            println!("INVALID {name}\n{}", String::from_utf8_lossy(&result.stderr));
        }
    }
    println!("spirv-val: {valid} modules valid, {invalid} invalid");
    Ok(invalid == 0)
}

/// Takes a driver's behaviour as the right answers. True if every case ran to its end.
pub fn record(groups: &[Group], RecordOptions { common, out }: RecordOptions) -> Result<bool> {
    let cases = common.cases(groups)?;
    let mut answers = common.load_answers(&cases)?;
    let origin = Gpu::describe(gpu::load(&common.pool.library)?);
    let mut recorded = BTreeSet::new();
    let passed = common.run(&cases, |case, outcome| {
        let (group, name) = case.split_name();
        let file = answers.get_mut(group).expect("loaded for every case");
        file.cases.insert(name.to_owned(), outcome.observations.clone());
        recorded.insert(case.name.clone());
        Vec::new()
    });
    let out = out.unwrap_or_else(|| common.answers_folder());
    for group in groups {
        let name = group.name();
        let Some(file) = answers.get_mut(&name) else { continue };
        let existing = (group.cases)();
        file.cases.retain(|answered, _| existing.iter().any(|case| &case.name == answered));
        if file.cases.keys().all(|case| recorded.contains(&format!("{name}/{case}"))) {
            file.origins.clear();
        }
        if !file.origins.contains(&origin) {
            file.origins.push(origin.clone());
        }
        file.save(&out, &name)?;
    }
    Ok(passed)
}
