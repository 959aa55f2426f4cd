//! Times two drivers on one card, in one process, and checks that they compute the same.

mod chart;
mod host;
mod kernels;
mod overlap;
pub mod start;

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::Gpu;
use crate::gpu::{self, SYSTEM_LIBRARY};
use crate::workloads::Size;

/// Each figure is the median of this many batches.
const BATCHES: usize = 5;
const BATCH_TIME: Duration = Duration::from_millis(10);

#[derive(clap::Args)]
pub struct Options {
    /// Run the rows whose name contains one of these, or `kernels` or `host` for a table [default: all]
    filters: Vec<String>,
    /// vkcuda's libcuda
    #[arg(long)]
    library: PathBuf,
    /// The libcuda to compare with
    #[arg(long, default_value = SYSTEM_LIBRARY)]
    reference: PathBuf,
    /// Use sizes that suit a CPU device
    #[arg(long)]
    small: bool,
    /// Draw the kernels' ratios into this SVG file
    #[arg(long)]
    chart: Option<PathBuf>,
}

/// One value for the reference, then one for the driver under test.
type Pair<T> = [T; 2];

/// Prints Markdown tables. True if every row ran and gave the right results.
pub fn run(options: Options) -> Result<bool> {
    // The reference goes first, since both libraries answer to one soname.
    let gpus = [gpu::load(&options.reference)?, gpu::load(&options.library)?].map(Gpu::open);
    let size = if options.small { Size::Small } else { Size::Full };
    let wanted = |table: &str, name: &str| {
        options.filters.is_empty() || options.filters.iter().any(|word| word == table || name.contains(word))
    };
    let workloads: Vec<_> = kernels::rows().filter(|(name, _)| wanted("kernels", name)).collect();
    let operations: Vec<_> = host::OPERATIONS.iter().filter(|(name, _)| wanted("host", name)).collect();
    let starts = wanted("host", start::NAME);
    ensure!(workloads.len() + operations.len() > 0 || starts, "no row matches");
    println!("Reference: {}\nvkcuda: {}", Gpu::describe(gpus[0].cuda), Gpu::describe(gpus[1].cuda));

    let mut ratios = Vec::new();
    if !workloads.is_empty() {
        print_header("Kernel");
        ratios.extend(workloads.iter().map(|(name, row)| print_row(name, || row.measure(gpus, size))));
        if let Some(logarithms) = ratios.iter().map(|ratio| ratio.map(f64::ln)).sum::<Option<f64>>() {
            println!("| **geometric mean** | | | **{:.2}** |", (logarithms / ratios.len() as f64).exp());
        }
        if let Some(path) = &options.chart {
            let rows =
                workloads.iter().zip(&ratios).filter_map(|((name, _), ratio)| Some((*name, (*ratio)?)));
            std::fs::write(path, chart::draw(&Gpu::describe(gpus[0].cuda), &Vec::from_iter(rows)))?;
        }
    }
    if !operations.is_empty() || starts {
        print_header("Operation");
        let row = |(name, measure): &&host::Operation| print_row(name, || gpus.map(|gpu| measure(gpu, size)));
        ratios.extend(operations.iter().map(row));
        let libraries = [&options.reference, &options.library];
        ratios.extend(starts.then(|| print_row(start::NAME, || libraries.map(|path| start::measure(path)))));
    }
    Ok(ratios.iter().all(Option::is_some))
}

fn print_header(subject: &str) {
    println!("\n| {subject} | Reference (us) | vkcuda (us) | Speed ratio |\n|---|--:|--:|--:|");
}

/// The speed ratio, unless measuring panicked.
fn print_row(name: &str, measure: impl FnOnce() -> Pair<Duration>) -> Option<f64> {
    let Ok(times) = panic::catch_unwind(AssertUnwindSafe(measure)) else {
        println!("| {name} | | | FAILED |");
        return None;
    };
    let [reference, ours] = times.map(|time| time.as_secs_f64() * 1e6);
    let decimals = if reference.min(ours) < 100.0 { 2 } else { 0 };
    println!("| {name} | {reference:.decimals$} | {ours:.decimals$} | {:.2} |", reference / ours);
    Some(reference / ours)
}

/// The wall-clock time of one `step`, in batches that end when the device is idle.
fn time(gpu: Gpu, mut step: impl FnMut()) -> Duration {
    let mut batch = |steps: u32| {
        let start = Instant::now();
        (0..steps).for_each(|_| step());
        gpu.synchronize();
        start.elapsed()
    };
    // The first step compiles; growing the batch then brings the clocks up.
    batch(1);
    let mut steps = 1;
    while batch(steps) < BATCH_TIME {
        steps *= 2;
    }
    let mut times = [(); BATCHES].map(|()| batch(steps));
    times.sort();
    times[BATCHES / 2] / steps
}
