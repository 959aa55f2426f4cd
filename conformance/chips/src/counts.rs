//! What a driver makes of the benchmark's kernels, in counts that don't vary from run to run.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use conformance::workloads::{Size, WORKLOADS, Workload};
use vkcuda::internal::{Context, Device, Module};

#[derive(clap::Args)]
pub struct Options {
    /// The baseline. A count that has grown past the tolerance is a failure
    baseline: PathBuf,
    /// Make the present counts the baseline
    #[arg(long)]
    update: bool,
}

/// Each column after the SPIR-V instructions, and the statistics that add up to it, in RADV's and ANV's words.
const COLUMNS: [(&str, &[&str]); 6] = [
    ("instructions", &["Instructions"]),
    ("code_bytes", &["Code size"]),
    ("registers", &["VGPRs", "Max live registers"]),
    ("scalar_registers", &["SGPRs"]),
    ("spills", &["Spilled VGPRs", "Spilled SGPRs", "Spills"]),
    ("scratch_bytes", &["Scratch size", "Scratch Memory Size"]),
];

/// Five per cent, or the step in which registers are handed out. From zero, any growth is too much.
fn tolerates(baseline: u64, count: u64) -> bool {
    count <= baseline || (baseline > 0 && count <= baseline + (baseline / 20).max(8))
}

pub fn run(options: &Options) -> Result<()> {
    let (context, identity) = (crate::context()?, Device::get(0)?.identity());
    let release = identity.driver_info.split('.').take(2).collect::<Vec<_>>().join(".");
    let mut table = format!("# {}, {release}\n{:16} {:>7}", identity.name, "kernel", "spirv");
    COLUMNS.iter().try_for_each(|(heading, _)| write!(table, "  {heading}"))?;
    for workload in WORKLOADS {
        table += &row(&context, workload).with_context(|| workload.name)?;
    }
    println!("{table}");
    let path = options.baseline.display();
    if options.update {
        return fs::write(&options.baseline, table + "\n").with_context(|| format!("can't write {path}"));
    }
    let baseline = fs::read_to_string(&options.baseline).with_context(|| format!("can't read {path}"))?;
    let growth = growth(&baseline, &table);
    ensure!(growth.is_empty(), "against {path}:\n  {}", growth.join("\n  "));
    Ok(())
}

fn row(context: &Context, workload: &Workload) -> Result<String> {
    let shape = (workload.describe)(Size::Small).shape;
    let module = Module::load(context, workload.ptx.as_bytes())?;
    let compilation = module.kernel(workload.kernel)?.compile(shape.block, shape.shared_bytes)?;
    ensure!(!compilation.driver_statistics.is_empty(), "the driver gives no statistics");
    let mut row =
        format!("\n{:16} {:7}", workload.name, compilation.translation.statistics.spirv_instructions);
    for (heading, names) in COLUMNS {
        let statistics = compilation.driver_statistics.iter().filter(|one| names.contains(&&*one.name));
        let sum = statistics.map(|one| one.value as u64).reduce(|sum, value| sum + value);
        write!(row, "  {:>1$}", sum.map_or("-".to_owned(), |sum| sum.to_string()), heading.len())?;
    }
    Ok(row)
}

/// What is wrong with `table`. Another release of the driver compiles differently, so then only our own count matters.
fn growth(baseline: &str, table: &str) -> Vec<String> {
    let same_driver = baseline.lines().next() == table.lines().next();
    if !same_driver {
        println!("The baseline is from another release of the driver, so only the SPIR-V is compared.");
    }
    let headings =
        ["spirv"].into_iter().chain(COLUMNS.map(|(heading, _)| heading).into_iter().filter(|_| same_driver));
    let mut known: BTreeMap<_, _> = rows(baseline).collect();
    let mut growth = Vec::new();
    for (kernel, counts) in rows(table) {
        let Some(old_counts) = known.remove(kernel) else {
            growth.push(format!("{kernel} has no baseline"));
            continue;
        };
        for (heading, (&old, new)) in headings.clone().zip(old_counts.iter().zip(counts)) {
            if !tolerates(old, new) {
                growth.push(format!("{kernel}: {heading} went from {old} to {new}"));
            }
        }
    }
    growth.extend(known.keys().map(|kernel| format!("{kernel} is gone")));
    growth
}

fn rows(table: &str) -> impl Iterator<Item = (&str, Vec<u64>)> {
    table.lines().skip(2).filter_map(|line| {
        let mut cells = line.split_whitespace();
        Some((cells.next()?, cells.map(|cell| cell.parse().unwrap_or(0)).collect()))
    })
}

#[cfg(test)]
mod tests {
    use super::growth;

    #[test]
    fn only_growth_past_the_tolerance_is_reported() {
        let baseline = "# chip, Mesa 26.1\nheadings\nsum 1000 200 900 24 - 0 0";
        assert!(growth(baseline, "# chip, Mesa 26.1\nheadings\nsum 1050 100 900 32 - 0 0").is_empty());
        assert_eq!(
            growth(baseline, "# chip, Mesa 26.1\nheadings\nsum 1051 200 900 24 - 1 0\nnew 1 1 1 1 1 1 1"),
            ["sum: spirv went from 1000 to 1051", "sum: spills went from 0 to 1", "new has no baseline"]
        );
        assert_eq!(growth(baseline, "# chip, Mesa 26.1\nheadings"), ["sum is gone"]);
        assert!(growth(baseline, "# chip, Mesa 26.2\nheadings\nsum 1000 999 900 24 - 1 0").is_empty());
    }
}
