//! `vkcuda compile`.

mod output;
mod progress;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::fs;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser};
use ptx_to_spirv::{Kernel, LaunchShape, Target};
use serde::Serialize;
use vkcuda::internal::{
    COMPILER_STACK_BYTES, Compilation, Config, Context, Device, MAX_BLOCK, Module, PROFILES, Profile,
    Reported, image, likely_block,
};

use self::output::Output;
use self::progress::Progress;
use crate::exit_code;

#[derive(clap::Args)]
pub struct Options {
    /// PTX, a fatbin, or what cuLinkComplete made; as it is, or compressed with zstd
    file: PathBuf,
    /// Compile only this kernel; may be repeated
    #[arg(long, short, value_name = "NAME")]
    kernel: Vec<String>,
    /// Translate for this GPU, with no Vulkan driver [default: compile through this machine's, and fill the cache]
    #[arg(long, short, value_parser = targets())]
    target: Option<String>,
    /// Write SPIR-V and its description: to a folder, or for one kernel to NAME.spv and NAME.json
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The block to compile for, as X[,Y[,Z]] [default: the kernel's bound, or 256]
    #[arg(long, value_parser = parse_block)]
    block: Option<[u32; 3]>,
    /// The dynamic shared memory to compile for
    #[arg(long, default_value_t = 0, value_name = "BYTES")]
    shared: u32,
    /// Kernels to compile at once [default: one for each core]
    #[arg(long, short)]
    jobs: Option<NonZeroUsize>,
    /// Print each kernel's statistics as a line of JSON
    #[arg(long)]
    json: bool,
}

fn targets() -> PossibleValuesParser {
    PROFILES.iter().map(|profile| PossibleValue::new(profile.name).help(profile.description)).into()
}

fn parse_block(text: &str) -> Result<[u32; 3]> {
    let mut block = [1; 3];
    for (axis, length) in text.split(',').enumerate() {
        ensure!(axis < 3, "a block has three axes");
        block[axis] = length.trim().parse()?;
        ensure!((1..=MAX_BLOCK[axis]).contains(&block[axis]), "that axis can be 1 to {}", MAX_BLOCK[axis]);
    }
    ensure!(block.iter().product::<u32>() <= MAX_BLOCK[0], "a block has at most {} threads", MAX_BLOCK[0]);
    Ok(block)
}

enum Compiler {
    Named(Target, ptx_to_spirv::Options),
    Present(Module),
}

/// One kernel that compiled.
struct Compiled<'a> {
    kernel: &'a Kernel,
    shape: LaunchShape,
    compilation: Compilation,
}

impl Compiler {
    fn new(target: Option<&str>, source: &Arc<ptx_to_spirv::Module>) -> Result<Self> {
        let Some(name) = target else {
            let device =
                Device::get(0).context("can't compile for this machine (--target needs no device)")?;
            // The probe's own memory would change how kernels that are compiled meanwhile use addresses.
            device.target()?;
            return Ok(Self::Present(Module::new(&Context::new(device)?, source.clone())?));
        };
        let mut options = ptx_to_spirv::Options::default();
        options.float_mode = Config::get()?.float_mode;
        Ok(Self::Named(Profile::named(name)?.target(), options))
    }

    fn compile(&self, source: &ptx_to_spirv::Module, name: &str, shape: &LaunchShape) -> Result<Compilation> {
        Ok(match self {
            Self::Present(module) => module.kernel(name)?.compile(shape.block, shape.dynamic_shared_bytes)?,
            Self::Named(target, options) => {
                let start = Instant::now();
                let translation = Arc::new(source.translate(name, target, options)?);
                let (translating, compiling) = (start.elapsed(), Duration::ZERO);
                Compilation { translation, translating, compiling, driver_statistics: Vec::new() }
            }
        })
    }
}

fn select<'a>(source: &'a ptx_to_spirv::Module, names: &[String]) -> Result<Vec<&'a Kernel>> {
    if let Some(name) = names.iter().find(|name| source.kernel(name).is_none()) {
        let known: Vec<_> =
            source.kernels().iter().map(|kernel| kernel.name.escape_debug().to_string()).collect();
        bail!("the module has no kernel `{}`; it has: {}", name.escape_debug(), known.join(", "));
    }
    let mut kernels: Vec<_> =
        source.kernels().iter().filter(|kernel| names.is_empty() || names.contains(&kernel.name)).collect();
    // A large one that started last would keep all other cores waiting.
    kernels.sort_by_key(|kernel| Reverse(kernel.instructions));
    Ok(kernels)
}

pub fn run(options: Options) -> Result<ExitCode> {
    let file = options.file.display();
    let bytes = fs::read(&options.file).with_context(|| format!("can't read {file}"))?;
    let architecture = Reported::get()?.architecture;
    let parsed = image::decompress_file(bytes).and_then(|bytes| image::parse(&bytes, architecture));
    let source = Arc::new(parsed.with_context(|| file.to_string())?);
    let kernels = select(&source, &options.kernel)?;
    let output = options.output.as_deref().map(|path| Output::new(path, kernels.len())).transpose()?;
    let compiler = Compiler::new(options.target.as_deref(), &source)?;

    let progress = Progress::new(&kernels);
    let compile = |kernel| {
        let mut shape = LaunchShape::new(options.block.unwrap_or_else(|| likely_block(kernel)));
        shape.dynamic_shared_bytes = options.shared;
        let compilation = progress.during(kernel, || compiler.compile(&source, &kernel.name, &shape))?;
        anyhow::Ok(Compiled { kernel, shape, compilation })
    };
    let mut done = Vec::new();
    in_parallel(&kernels, options.jobs, compile, |result| {
        match result {
            Ok(compiled) => {
                let row = Row::new(&compiled);
                let line = if options.json { serde_json::to_string(&row)? } else { row.to_string() };
                progress.above(|| writeln!(io::stdout(), "{line}"))?;
                done.push(compiled);
            }
            Err(error) => progress.above(|| eprintln!("vkcuda: error: {error:#}")),
        }
        Ok(())
    })?;
    drop(progress);

    if let Some(output) = output.filter(|_| !done.is_empty()) {
        done.sort_by_key(|compiled| &compiled.kernel.name);
        output.write(options.target.as_deref(), source.data(), &done)?;
    }
    if !options.json {
        writeln!(io::stdout(), "Compiled {} of {} kernels.", done.len(), kernels.len())?;
    }
    Ok(exit_code(done.len() == kernels.len()))
}

/// Hands each result to `take`, on this thread, as it comes.
fn in_parallel<Item: Copy + Sync, Outcome: Send>(
    items: &[Item],
    jobs: Option<NonZeroUsize>,
    work: impl Fn(Item) -> Outcome + Sync,
    take: impl FnMut(Outcome) -> Result<()>,
) -> Result<()> {
    let jobs = jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let (queue, (sender, outcomes)) = (Mutex::new(items.iter()), mpsc::channel());
    let next = || queue.lock().ok()?.next().copied();
    thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, jobs.min(items.len())) {
            let (next, work) = (&next, &work);
            let work = move || std::iter::from_fn(next).try_for_each(|item| sender.send(work(item)).ok());
            thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, work)?;
        }
        outcomes.into_iter().try_for_each(take)
    })
}

/// A kernel's statistics. They describe this release's output.
#[derive(Serialize)]
struct Row<'a> {
    kernel: &'a str,
    block: [u32; 3],
    ptx_instructions: usize,
    ir_operations: usize,
    spirv_instructions: usize,
    local_bytes: u32,
    shared_bytes: u32,
    software_scheduling: bool,
    translation_seconds: f64,
    driver_seconds: f64,
    /// Under the names that the Vulkan driver gives them.
    driver: BTreeMap<&'a str, f64>,
}

impl<'a> Row<'a> {
    fn new(Compiled { kernel, shape, compilation }: &'a Compiled) -> Self {
        let Compilation { translation, translating, compiling, driver_statistics } = compilation;
        Self {
            kernel: &kernel.name,
            block: shape.block,
            ptx_instructions: translation.statistics.ptx_instructions,
            ir_operations: translation.statistics.ir_operations,
            spirv_instructions: translation.statistics.spirv_instructions,
            local_bytes: translation.statistics.local_bytes,
            shared_bytes: translation.layout.specialize(shape).workgroup_memory_bytes(),
            software_scheduling: translation.statistics.scheduled,
            translation_seconds: translating.as_secs_f64(),
            driver_seconds: compiling.as_secs_f64(),
            driver: driver_statistics.iter().map(|statistic| (&*statistic.name, statistic.value)).collect(),
        }
    }
}

impl fmt::Display for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ptx_instructions: ptx, ir_operations: ir, spirv_instructions: spirv, .. } = self;
        writeln!(f, "{}", self.kernel.escape_debug())?;
        writeln!(f, "  size:    {ptx} PTX instructions, {ir} IR operations, {spirv} SPIR-V instructions")?;
        writeln!(f, "  memory:  {} bytes local, {} bytes shared", self.local_bytes, self.shared_bytes)?;
        write!(f, "  time:    {:.3} s translating", self.translation_seconds)?;
        if self.driver_seconds > 0.0 {
            write!(f, ", {:.3} s in the Vulkan driver", self.driver_seconds)?;
        }
        if self.software_scheduling {
            write!(f, "\n  note:    its threads are scheduled in software, which is slow")?;
        }
        if !self.driver.is_empty() {
            let counts: Vec<_> = self.driver.iter().map(|(name, value)| format!("{name} {value}")).collect();
            write!(f, "\n  driver:  {}", counts.join(", "))?;
        }
        Ok(())
    }
}
