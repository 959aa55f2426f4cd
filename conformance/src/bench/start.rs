//! From the start of a process to its first result.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::{Gpu, Shape, gpu, ptx};

pub const NAME: &str = "process start to first result";
const RUNS: usize = 3;

/// The process that is timed: it loads PTX, launches a kernel and prints what that gave.
pub fn first_result(library: &Path) -> Result<()> {
    let gpu = Gpu::open(gpu::load(library)?);
    let (module, counter) = (gpu.module(ptx!("bench/increment")), gpu.upload(&[41_u32]));
    module.kernel("increment").launch(Shape::linear(1, 1), &[&counter]);
    println!("{}", counter.read()[0]);
    Ok(())
}

/// The median, after a run that fills the caches.
pub fn measure(library: &Path) -> Duration {
    let run = || {
        let mut command = Command::new(std::env::current_exe().expect("the program has a path"));
        command.args(["first-result", "--library"]).arg(library).stdout(Stdio::piped());
        let start = Instant::now();
        let mut child = command.spawn().expect("the program can start itself");
        let result = BufReader::new(child.stdout.as_mut().expect("piped above")).lines().next();
        let elapsed = start.elapsed();
        assert!(child.wait().is_ok_and(|status| status.success()));
        assert_eq!(result.and_then(|line| line.ok()).as_deref(), Some("42"));
        elapsed
    };
    run();
    let mut times = [(); RUNS].map(|()| run());
    times.sort();
    times[RUNS / 2]
}
