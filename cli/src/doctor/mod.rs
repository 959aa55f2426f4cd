//! `vkcuda doctor`.

mod device;
mod full;
pub mod problem;

use std::fmt;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use serde::Serialize;
use vkcuda::internal::{Device, Reported};

use self::device::DeviceReport;
use self::full::SelfTest;
use self::problem::Problem;
use crate::{exit_code, platform, run};

#[derive(clap::Args)]
pub struct Options {
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    self_test: full::Options,
}

/// Its JSON form only ever gains fields.
#[derive(Default, Serialize)]
struct Report {
    version: &'static str,
    /// There is a device, and every device ran the kernel.
    ok: bool,
    library: Option<String>,
    devices: Vec<DeviceReport>,
    rejected: Vec<Rejected>,
    problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    self_test: Option<SelfTest>,
}

#[derive(Serialize)]
struct Rejected {
    name: String,
    reason: String,
}

pub fn run(options: Options) -> Result<ExitCode> {
    let start = Instant::now();
    let mut report = Report { version: env!("CARGO_PKG_VERSION"), ..Report::default() };
    report.examine_libraries();
    report.examine_devices();
    if options.self_test.full {
        let library = run::find_library().ok();
        let test = SelfTest::run(&options.self_test, start, library.as_deref(), &report)?;
        report.ok &= test.passed();
        report.self_test = Some(test);
    }
    if options.json {
        writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&report)?)?;
    } else {
        write!(io::stdout(), "{report}")?;
    }
    Ok(exit_code(report.ok))
}

impl Report {
    fn examine_libraries(&mut self) {
        let ours = run::find_library();
        match &ours {
            Ok(path) => self.library = Some(path.display().to_string()),
            Err(error) => self.problems.push(Problem::no_library(error)),
        }
        let ours = ours.ok().and_then(|path| path.canonicalize().ok());
        let other = platform::driver_that_programs_find().filter(|path| path.canonicalize().ok() != ours);
        self.problems.extend(other.as_deref().map(Problem::other_library));
    }

    fn examine_devices(&mut self) {
        let rejected = Device::rejected().iter();
        self.rejected =
            rejected.map(|one| Rejected { name: one.name.clone(), reason: one.reason.clone() }).collect();
        let devices = Reported::get().and_then(|_| Device::all());
        self.problems.extend(problem::with_devices(&devices));
        self.problems.extend(problem::with_cache());
        self.devices = devices.unwrap_or_default().iter().map(DeviceReport::new).collect();
        self.ok = !self.devices.is_empty() && self.devices.iter().all(|device| device.kernel_error.is_none());
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "vkcuda {}", self.version)?;
        writeln!(f, "Library: {}", self.library.as_deref().unwrap_or("not found"))?;
        self.devices.iter().try_for_each(|device| write!(f, "\n{device}"))?;
        for Rejected { name, reason } in &self.rejected {
            writeln!(f, "\nRejected: {name}\n  because {reason}")?;
        }
        for Problem { cause, remedy, .. } in &self.problems {
            writeln!(f, "\nProblem: {cause}\n  Remedy: {remedy}")?;
        }
        writeln!(f)?;
        for DeviceReport { ordinal, kernel_error, .. } in &self.devices {
            match kernel_error {
                None => writeln!(f, "Device {ordinal} ran a kernel, and its results are right.")?,
                Some(error) => writeln!(f, "Device {ordinal} failed to run a kernel: {error}")?,
            }
        }
        if self.devices.is_empty() {
            writeln!(f, "No device can run kernels.")?;
        }
        self.self_test.iter().try_for_each(|test| write!(f, "{test}"))
    }
}
