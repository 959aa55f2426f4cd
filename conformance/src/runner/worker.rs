//! The child process that runs cases, and the parent's handle on it.
//!
//! The parent writes a case's name and input on a line. The child answers with marked lines among whatever the
//! driver prints, and ends the case with a mark on both of its outputs.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result};

use super::observation::{Observation, Tolerance};
use super::{Case, Group, Outcome, Trial};
use crate::gpu;

const MARK: char = '\u{1e}';
const PANICKED: &str = "panicked";
const SUCCEEDED: &str = "succeeded ";
const FAILED: &str = "failed ";
const END: &str = "end";
/// How vkcuda starts each error of the layers under `VKCUDA_VALIDATE=1`.
const VALIDATION_ERROR: &str = "error: Vulkan validation";

/// The child's side: runs the cases that standard input names, until it closes.
pub fn serve(library: &Path, groups: &[Group]) -> Result<()> {
    let cuda = gpu::load(library)?;
    let mut cases: Vec<Case> = Vec::new();
    for (earlier_cases, line) in io::stdin().lines().enumerate() {
        let line = line?;
        if earlier_cases > 0 {
            gpu::empty_context_stack(cuda);
            // Those calls are no case's.
            cuda.take_outcomes();
        }
        let (name, input) = line.split_once('\t').unwrap_or((&line, ""));
        if !cases.iter().any(|case| case.name == name) {
            let group = groups.iter().find(|group| name.starts_with(&format!("{}/", group.name())));
            cases = group.iter().flat_map(|group| group.qualified_cases()).collect();
        }
        let case = cases.iter().find(|case| case.name == name).context("no such case")?;
        let mut trial = Trial::new(cuda, input);
        let panicked = panic::catch_unwind(AssertUnwindSafe(|| (case.body)(&mut trial))).is_err();
        flush_c_streams();

        let mut out = io::stdout().lock();
        for observation in &trial.observations {
            writeln!(out, "{MARK}{}", encode(observation))?;
        }
        for (symbol, succeeded) in cuda.take_outcomes() {
            writeln!(out, "{MARK}{}{symbol}", if succeeded { SUCCEEDED } else { FAILED })?;
        }
        if panicked {
            writeln!(out, "{MARK}{PANICKED}")?;
        }
        writeln!(out, "{MARK}{END}")?;
        eprintln!("{MARK}{END}");
    }
    Ok(())
}

/// Drivers print through C's buffers, and what they print must come before the case's end.
fn flush_c_streams() {
    unsafe extern "C" {
        fn fflush(stream: *mut std::ffi::c_void) -> std::ffi::c_int;
    }
    // SAFETY: C defines a null stream to mean every open one.
    unsafe { fflush(std::ptr::null_mut()) };
}

fn encode(Observation { label, value, tolerance }: &Observation) -> String {
    let tolerance = tolerance.map(|bound| format!("\t{:?}\t{:?}", bound.absolute, bound.relative));
    format!("{label}\t{value}{}", tolerance.unwrap_or_default())
}

fn decode(line: &str) -> Option<Observation> {
    let mut fields = line.split('\t');
    let (label, value) = (fields.next()?, fields.next()?);
    let mut number = || fields.next()?.parse().ok();
    let tolerance = number().zip(number()).map(|(absolute, relative)| Tolerance { absolute, relative });
    Some(Observation::new(label, value, tolerance))
}

#[derive(Clone, Copy, PartialEq)]
enum Stream {
    Out,
    Error,
}

/// The parent's side.
pub struct Worker {
    child: Child,
    lines: Receiver<(Stream, String)>,
}

impl Worker {
    pub fn start<'a>(
        library: &Path,
        environment: impl Iterator<Item = &'a (String, String)>,
    ) -> Result<Self> {
        let mut child = Command::new(env::current_exe()?)
            .args(["worker", "--library"])
            .arg(library)
            .envs(environment.cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("can't start a worker")?;
        let (sender, lines) = mpsc::channel();
        forward(child.stdout.take().expect("piped above"), Stream::Out, sender.clone());
        forward(child.stderr.take().expect("piped above"), Stream::Error, sender);
        Ok(Self { child, lines })
    }

    /// After an outcome with a fault, the worker is of no more use.
    pub fn run(&mut self, case: &Case, timeout: Duration) -> Outcome {
        // If the worker is dead, reading says how it died.
        _ = writeln!(self.child.stdin.as_mut().expect("piped at the start"), "{}\t{}", case.name, case.input);
        let mut outcome = self.collect(timeout, true);
        if case.observes_stdout {
            // C's `stdout` is in text mode.
            let text =
                if cfg!(windows) { outcome.stdout.replace("\r\n", "\n") } else { outcome.stdout.clone() };
            outcome.observations.push(Observation::new("stdout", &format!("{text:?}"), None));
        }
        if case.observes_stderr {
            let mut lines: Vec<_> = outcome.stderr.lines().collect();
            lines.sort_unstable();
            outcome.observations.push(Observation::new("stderr", &format!("{lines:?}"), None));
        }
        outcome
    }

    /// Lets the process end by itself, since drivers can fail on the way out too.
    pub fn finish(mut self, timeout: Duration) -> Outcome {
        drop(self.child.stdin.take());
        self.collect(timeout, false)
    }

    fn collect(&mut self, timeout: Duration, in_case: bool) -> Outcome {
        let start = Instant::now();
        let mut outcome = Outcome::default();
        let mut ends = 0;
        while ends < 2 {
            let (stream, line) = match self.lines.recv_timeout(timeout.saturating_sub(start.elapsed())) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => {
                    outcome.faults.push(format!("timed out after {} s", timeout.as_secs()));
                    outcome.timed_out = true;
                    break;
                }
                Err(RecvTimeoutError::Disconnected) => {
                    match self.child.wait() {
                        Ok(status) if status.success() && !in_case => {}
                        Ok(status) => outcome.faults.push(format!("the process ended with {status}")),
                        Err(error) => outcome.faults.push(format!("the process was lost: {error}")),
                    }
                    break;
                }
            };
            let (printed, marked) = line.split_once(MARK).unwrap_or((&line, ""));
            let output = if stream == Stream::Out { &mut outcome.stdout } else { &mut outcome.stderr };
            output.push_str(printed);
            match marked.trim_end_matches(['\r', '\n']) {
                END => ends += 1,
                PANICKED => outcome.faults.push("the case panicked".to_owned()),
                marked if marked.contains('\t') => outcome.observations.extend(decode(marked)),
                marked => {
                    let call = |(word, succeeded)| Some((marked.strip_prefix(word)?.to_owned(), succeeded));
                    outcome.calls.extend([(SUCCEEDED, true), (FAILED, false)].into_iter().find_map(call));
                }
            }
        }
        if outcome.stderr.contains(VALIDATION_ERROR) {
            outcome.faults.push("the validation layers reported an error".to_owned());
        }
        outcome.duration = start.elapsed();
        outcome
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn forward(pipe: impl Read + Send + 'static, stream: Stream, sender: Sender<(Stream, String)>) {
    thread::spawn(move || {
        let (mut pipe, mut line) = (BufReader::new(pipe), Vec::new());
        while pipe.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
            _ = sender.send((stream, String::from_utf8_lossy(&line).into_owned()));
            line.clear();
        }
    });
}
