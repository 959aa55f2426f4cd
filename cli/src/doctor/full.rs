//! `vkcuda doctor --full`: a self-test against NVIDIA's recorded answers, and a file for a bug report.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fmt, thread};

use anyhow::{Context, Result};
use conformance::runner::{PoolOptions, Verdict, self_test};
use serde::Serialize;
use vkcuda::internal::{Device, Identity};

/// Each worker opens the device, and the desktop should stay usable.
const MOST_WORKERS: NonZeroUsize = NonZeroUsize::new(4).unwrap();
const CASE_SECONDS: u64 = 25;
const LINES_FOR_EACH_FAILURE: usize = 20;
/// The variables that can change what we or a Vulkan driver do.
const VARIABLES: [&str; 9] = ["VKCUDA_", "CUDA_", "VK_", "MESA_", "RADV_", "ACO_", "ANV_", "INTEL_", "AMD_"];

#[derive(clap::Args)]
#[group(id = "self_test")]
pub struct Options {
    /// Also run a self-test, and write a report to attach to a bug report
    #[arg(long)]
    pub full: bool,
    /// Where to write that report
    #[arg(long, requires = "full", value_name = "FILE", default_value = "vkcuda-report.txt")]
    report: PathBuf,
    /// When to stop the self-test, whether or not every case has run
    #[arg(long, requires = "full", default_value_t = 55)]
    seconds: u16,
}

/// Its JSON form only ever gains fields.
#[derive(Serialize)]
pub struct SelfTest {
    report: String,
    devices: Vec<Tally>,
}

#[derive(Default, Serialize)]
struct Tally {
    ordinal: usize,
    passed: usize,
    failed: Vec<String>,
    not_reached: usize,
}

impl SelfTest {
    /// The file gets each line as soon as it is known, since a bad driver can take the machine down.
    pub fn run(
        options: &Options,
        start: Instant,
        library: Option<&Path>,
        findings: impl fmt::Display,
    ) -> Result<Self> {
        let report = options.report.display().to_string();
        let file = &mut File::create(&options.report).with_context(|| format!("can't write {report}"))?;
        write!(file, "{findings}")?;
        describe_machine(file)?;
        let end = start + Duration::from_secs(options.seconds.into());
        let (devices, mut tallies) = (Device::all().unwrap_or_default(), Vec::new());
        for device in devices {
            describe_device(device, file)?;
            let Some(library) = library else { continue };
            let now = Instant::now();
            let share = end.saturating_duration_since(now) / (devices.len() - device.ordinal()) as u32;
            let tally = test(device, library, now + share, file)?;
            write!(file, "\n{tally}")?;
            tallies.push(tally);
        }
        Ok(Self { report, devices: tallies })
    }

    pub fn passed(&self) -> bool {
        !self.devices.is_empty() && self.devices.iter().all(|one| one.passed > 0 && one.failed.is_empty())
    }
}

fn describe_machine(file: &mut File) -> io::Result<()> {
    let kernel = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    writeln!(file, "\n== Machine\n{} {} {}", env::consts::ARCH, env::consts::OS, kernel.trim())?;
    for (name, value) in env::vars_os() {
        if VARIABLES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            writeln!(file, "{}={value:?}", name.display())?;
        }
    }
    Ok(())
}

/// All but what would tell this card from another of its kind.
fn describe_device(device: &'static Device, file: &mut File) -> io::Result<()> {
    let Identity { vendor_id, device_id, driver_version, .. } = device.identity();
    writeln!(file, "\n== Device {}", device.ordinal())?;
    writeln!(file, "PCI ID {vendor_id:04x}:{device_id:04x}, driver version {driver_version:#x}")?;
    writeln!(file, "{:#?}", device.capabilities())?;
    match device.target() {
        Ok(target) => writeln!(file, "{target:#?}\n"),
        Err(error) => writeln!(file, "Probing failed: {error}\n"),
    }
}

fn test(device: &Device, library: &Path, deadline: Instant, file: &mut File) -> Result<Tally> {
    let uuid = format!("GPU-{:032x}", u128::from_be_bytes(device.identity().uuid));
    // The answers are for the default arithmetic, and the kernels are of no use in the user's cache.
    let environment = [
        ("CUDA_VISIBLE_DEVICES", &*uuid),
        ("VKCUDA_FP", "default"),
        ("VKCUDA_CHECK", "0"),
        ("CUDA_CACHE_DISABLE", "1"),
    ];
    let pool = PoolOptions {
        library: library.to_owned(),
        jobs: thread::available_parallelism().ok().map(|cores| cores.min(MOST_WORKERS)),
        timeout: CASE_SECONDS,
        environment: environment.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
        deadline: Some(deadline),
    };
    let (mut tally, mut written) = (Tally { ordinal: device.ordinal(), ..Tally::default() }, Ok(()));
    let cases = self_test(&pool, |Verdict { name, duration, problems }| {
        let word = if problems.is_empty() { "ok" } else { "FAILED" };
        let details: String =
            problems.iter().take(LINES_FOR_EACH_FAILURE).map(|line| format!("  {line}\n")).collect();
        if written.is_ok() {
            written = write!(file, "{word:6} {name} ({:.1} s)\n{details}", duration.as_secs_f64());
        }
        match problems.is_empty() {
            true => tally.passed += 1,
            false => tally.failed.push(name.to_owned()),
        }
        show_progress(format_args!("Device {}: {} cases passed", tally.ordinal, tally.passed));
    })?;
    show_progress(format_args!(""));
    written?;
    tally.not_reached = cases - tally.passed - tally.failed.len();
    Ok(tally)
}

fn show_progress(line: fmt::Arguments) {
    if io::stderr().is_terminal() {
        eprint!("{:40}\r", line.to_string());
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ordinal, passed, failed, not_reached } = self;
        write!(f, "Device {ordinal} gave NVIDIA's answers in {passed} of {} cases", passed + failed.len())?;
        if *not_reached > 0 {
            write!(f, "; there was no time for {not_reached} more")?;
        }
        writeln!(f, ".")?;
        failed.iter().try_for_each(|name| writeln!(f, "  Failed: {name}"))
    }
}

impl fmt::Display for SelfTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.devices.is_empty() {
            writeln!(f, "The self-test needs a device and vkcuda's library.")?;
        }
        self.devices.iter().try_for_each(|tally| write!(f, "{tally}"))?;
        writeln!(f, "The report is in {}.", self.report)
    }
}
