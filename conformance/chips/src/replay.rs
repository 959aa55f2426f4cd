//! Compiles the kernels that were launched elsewhere, at the shapes that they were launched in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;
use std::{fs, iter, thread};

use anyhow::{Context as _, Result, ensure};
use vkcuda::internal::{Config, Context, Device, DumpedLaunch, MemoryKind, Module};

#[derive(clap::Args)]
pub struct Options {
    /// What VKCUDA_DUMP_DIR named. Only the launches in the present VKCUDA_FP are taken
    folder: PathBuf,
    /// Print each kernel with its time and size
    #[arg(long, short)]
    verbose: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let launches = read_launches(&options.folder)?;
    if launches.is_empty() {
        return Ok(());
    }
    let (start, context) = (Instant::now(), crate::context()?);
    let (with_table, without): (Vec<_>, Vec<_>) = launches.iter().partition(|launch| launch.address_table);
    let mut compiled = compile_all(&context, options, &without);

    // The shims can't map this at its pointer, so from now on kernels look pointers up.
    context.allocate(1, MemoryKind::Pinned, 0)?;
    compiled += compile_all(&context, options, &with_table);

    let failed = launches.len() - compiled;
    println!(
        "{}, {:?} floats: {compiled} compiled, {failed} failed, in {:.1} s",
        Device::get(0)?.identity().name,
        Config::get()?.float_mode,
        start.elapsed().as_secs_f64()
    );
    ensure!(failed == 0, "some kernels failed");
    Ok(())
}

/// Other than by filling whole warps or not, the shape only specialises the code. So the largest stands for all.
fn read_launches(folder: &Path) -> Result<Vec<DumpedLaunch>> {
    let (mode, mut launches) = (Config::get()?.float_mode, DumpedLaunch::read_all(folder)?);
    ensure!(!launches.is_empty(), "{} holds no launches", folder.display());
    launches.retain(|launch| launch.float_mode == mode);
    launches.sort_by_key(|launch| (launch.block.iter().product::<u32>(), launch.dynamic_shared_bytes));
    let key = |launch: &DumpedLaunch| {
        let whole_warps = launch.block[0].is_multiple_of(32);
        (launch.kernel.clone(), launch.module.clone(), launch.address_table, whole_warps)
    };
    let largest: BTreeMap<_, _> = launches.into_iter().map(|launch| (key(&launch), launch)).collect();
    Ok(largest.into_values().collect())
}

/// Returns how many compiled.
fn compile_all(context: &Context, options: &Options, launches: &[&DumpedLaunch]) -> usize {
    let next = AtomicUsize::new(0);
    let compiles = |launch: &&&DumpedLaunch| {
        compile(context, options, launch)
            .inspect_err(|error| println!("FAILED {}: {error:#}", name(launch)))
            .is_ok()
    };
    let work =
        || iter::from_fn(|| launches.get(next.fetch_add(1, Ordering::Relaxed))).filter(compiles).count();
    thread::scope(|scope| {
        let jobs = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().unwrap_or(0)).sum()
    })
}

fn compile(context: &Context, options: &Options, launch: &DumpedLaunch) -> Result<()> {
    let module = Module::load(context, &fs::read(&launch.module).context("can't read the module")?)?;
    let compilation = module.kernel(&launch.kernel)?.compile(launch.block, launch.dynamic_shared_bytes)?;
    if options.verbose {
        let size = compilation.translation.statistics.spirv_instructions;
        println!("{:7.2} s {size:7}  {}", compilation.compiling.as_secs_f64(), name(launch));
    }
    Ok(())
}

fn name(launch: &DumpedLaunch) -> String {
    format!("`{}` in {}", launch.kernel.escape_debug(), launch.module.display())
}
