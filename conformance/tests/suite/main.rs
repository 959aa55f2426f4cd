//! Runs the conformance cases and the examples on this checkout's libcuda, and tests the runner itself.

#[cfg(unix)]
mod examples;
#[cfg(unix)]
mod libcuda;
#[cfg(unix)]
mod runner;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock};

const CONFORMANCE: &str = env!("CARGO_BIN_EXE_conformance");

/// Builds libcuda first: cargo doesn't build a C library for another package's tests.
fn libcuda() -> &'static Path {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let folder = Path::new(CONFORMANCE).parent().unwrap();
        let profile = if folder.ends_with("debug") { "dev".as_ref() } else { folder.file_name().unwrap() };
        let mut build = Command::new(env!("CARGO"));
        build.args(["build", "--quiet", "--workspace", "--lib", "--profile"]).arg(profile);
        assert!(build.status().unwrap().success(), "libcuda doesn't build");
        folder.join(format!("{DLL_PREFIX}cuda{DLL_SUFFIX}"))
    })
}

/// What the command printed, and whether it succeeded.
fn run(command: &mut Command) -> (String, bool) {
    let output = command.output().unwrap_or_else(|error| panic!("can't run {command:?}: {error}"));
    (String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(), output.status.success())
}

fn succeed(command: &mut Command) -> String {
    let (printed, passed) = run(command);
    assert!(passed, "{command:?} failed:\n{printed}");
    printed
}

fn check(arguments: &[&str]) {
    check_under(None, arguments);
}

fn check_under(profile: Option<&str>, arguments: &[&str]) {
    // Each run takes every core.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    succeed(
        Command::new(CONFORMANCE)
            .envs(profile.map(|name| ("VKCUDA_PROFILE", name)))
            .args(["check", "--ordinary", "--validate", "--library"])
            .arg(libcuda())
            .args(arguments),
    );
}

#[test]
fn kernels() {
    check(&["kernels."]);
}

#[test]
fn instruction_sweep() {
    check(&["sweep."]);
}

#[test]
fn api_and_every_other_group() {
    check(&["--coverage", "--skip", "kernels.", "--skip", "sweep."]);
}

/// Lavapipe's device addresses are its host pointers, which would hide a pointer that is used as it is. The
/// groups left out have no host memory, and take long to compile.
#[test]
fn api_where_device_addresses_are_not_pointers() {
    let skips =
        ["api.texture_formats", "api.texture_reads", "api.texture_surfaces"].map(|group| ["--skip", group]);
    for profile in ["skewed", "unplaced"] {
        check_under(Some(profile), &[&["api."], skips.as_flattened()].concat());
    }
}

/// The other kernels run as the cases `kernels.benchmarks` and `toolkit`.
#[test]
fn the_benchmark_prints_both_tables() {
    let mut bench = Command::new(CONFORMANCE);
    let table = succeed(
        bench
            .args(["bench", "--small", "triad", "orbits", "host", "--library"])
            .arg(libcuda())
            .arg("--reference")
            .arg(libcuda()),
    );
    assert!(table.contains("geometric mean") && table.contains("pageable download"), "{table}");
}
