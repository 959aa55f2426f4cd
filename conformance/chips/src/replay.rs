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
    /// On Intel's chips, leave out the random kernels of more SPIR-V instructions than this: some take minutes
    #[arg(long)]
    largest_random_for_intel: Option<usize>,
    /// Print each kernel with its time and size
    #[arg(long, short)]
    verbose: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Compiled,
    TooLarge,
    Failed,
}

pub fn run(options: &Options) -> Result<()> {
    let launches = read_launches(&options.folder)?;
    if launches.is_empty() {
        return Ok(());
    }
    let (start, context) = (Instant::now(), crate::context()?);
    let (with_table, without): (Vec<_>, Vec<_>) = launches.iter().partition(|launch| launch.address_table);
    let mut outcomes = compile_all(&context, options, &without);

    // The shims can't map this at its pointer, so from now on kernels look pointers up.
    context.allocate(1, MemoryKind::Pinned, 0)?;
    outcomes.extend(compile_all(&context, options, &with_table));

    let [compiled, too_large, failed] = [Outcome::Compiled, Outcome::TooLarge, Outcome::Failed]
        .map(|kind| outcomes.iter().filter(|&&outcome| outcome == kind).count());
    println!(
        "{}, {:?} floats: {compiled} compiled, {too_large} left out, {failed} failed, in {:.1} s",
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

fn compile_all(context: &Context, options: &Options, launches: &[&DumpedLaunch]) -> Vec<Outcome> {
    let next = AtomicUsize::new(0);
    let attempt = |launch: &&DumpedLaunch| {
        compile(context, options, launch).unwrap_or_else(|error| {
            println!("FAILED {}: {error:#}", name(launch));
            Outcome::Failed
        })
    };
    let work =
        || Vec::from_iter(iter::from_fn(|| launches.get(next.fetch_add(1, Ordering::Relaxed))).map(attempt));
    thread::scope(|scope| {
        let jobs = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap_or(vec![Outcome::Failed])).collect()
    })
}

fn compile(context: &Context, options: &Options, launch: &DumpedLaunch) -> Result<Outcome> {
    let module = Module::load(context, &fs::read(&launch.module).context("can't read the module")?)?;
    if is_too_large(options, &module, launch)? {
        return Ok(Outcome::TooLarge);
    }
    let compilation = module.kernel(&launch.kernel)?.compile(launch.block, launch.dynamic_shared_bytes)?;
    if options.verbose {
        let size = compilation.translation.statistics.spirv_instructions;
        println!("{:7.2} s {size:7}  {}", compilation.compiling.as_secs_f64(), name(launch));
    }
    Ok(Outcome::Compiled)
}

fn is_too_large(options: &Options, module: &Module, launch: &DumpedLaunch) -> Result<bool> {
    const INTEL: u32 = 0x8086;
    const RANDOM_KERNELS: [&str; 2] = ["program", "flow"];
    let device = Device::get(0)?;
    let applies = device.identity().vendor_id == INTEL && RANDOM_KERNELS.contains(&launch.kernel.as_str());
    let Some(largest) = options.largest_random_for_intel.filter(|_| applies) else { return Ok(false) };
    let mut settings = ptx_to_spirv::Options::default();
    settings.float_mode = launch.float_mode;
    settings.whole_warps = launch.block[0].is_multiple_of(32);
    let translation = module.source().translate(&launch.kernel, device.target()?, &settings)?;
    Ok(translation.statistics.spirv_instructions > largest)
}

fn name(launch: &DumpedLaunch) -> String {
    format!("`{}` in {}", launch.kernel.escape_debug(), launch.module.display())
}
