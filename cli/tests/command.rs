//! The command, run as users run it.
#![cfg(unix)]

mod diagnoses;
mod runtime;
mod toolchain;

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Once;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

const VKCUDA: &str = env!("CARGO_BIN_EXE_vkcuda");
const NO_DRIVER: [(&str, &str); 2] =
    [("VK_DRIVER_FILES", "/no/such.json"), ("VK_ICD_FILENAMES", "/no/such.json")];

const MODULE: &str = ".version 8.0\n.target sm_90a\n.address_size 64
    .global .u32 value = 258;
    .entry store(.param .u32 unused, .param .u64 out) {
        .reg .b32 %r; .reg .b64 %p;
        ld.param.u64 %p, [out]; ld.global.u32 %r, [value]; st.global.u32 [%p], %r; ret;
    }
    .entry too_new() { wgmma.fence.sync.aligned; ret; }";

struct Ran {
    status: ExitStatus,
    out: String,
    errors: String,
}

fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status, out: text(output.stdout), errors: text(output.stderr) }
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let Ran { status, out, errors } = run(command);
    assert!(status.success(), "{command:?}: {status}\n{out}{errors}");
    out
}

/// Cargo doesn't build a C library for another package's tests.
fn library() -> PathBuf {
    static BUILT: Once = Once::new();
    let release = (!cfg!(debug_assertions)).then_some("--release");
    BUILT.call_once(|| {
        drop(succeed(Command::new(env!("CARGO")).args(["build", "--workspace", "--lib"]).args(release)))
    });
    Path::new(VKCUDA).with_file_name("libcuda.so")
}

fn vkcuda(arguments: &[&str]) -> Command {
    library();
    let mut command = Command::new(VKCUDA);
    command.args(arguments);
    command
}

/// A folder with another `libcuda.so.1`, of version 1, and a program `client` whose RPATH names it.
fn client_of_another_driver() -> TempDir {
    let folder = tempdir().unwrap();
    let driver = "int cuDriverGetVersion(int* version) { *version = 1; return 0; }";
    let client = r#"#include <stdio.h>
        int cuDriverGetVersion(int*);
        int main(void) { int version; cuDriverGetVersion(&version); printf("%d", version); }"#;
    let cc = |source: &str, arguments: &[&str]| {
        fs::write(folder.path().join("source.c"), source).unwrap();
        succeed(Command::new("cc").current_dir(&folder).arg("source.c").args(arguments));
    };
    cc(driver, &["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o", "libcuda.so.1"]);
    cc(client, &["libcuda.so.1", "-Wl,--disable-new-dtags,-rpath,$ORIGIN", "-o", "client"]);
    folder
}

#[test]
fn run_wins_over_an_rpath_in_grandchildren_too() {
    let folder = client_of_another_driver();
    assert_eq!(succeed(&mut Command::new(folder.path().join("client"))), "1");
    assert_eq!(succeed(vkcuda(&["run", "--", "sh", "-c", "./client"]).current_dir(&folder)), "13000");
}

#[test]
fn run_works_from_an_installed_prefix() {
    let (prefix, folder) = (tempdir().unwrap(), client_of_another_driver());
    let at = |path| prefix.path().join(path);
    ["bin", "lib/vkcuda"].into_iter().for_each(|path| fs::create_dir_all(at(path)).unwrap());
    // Not `fs::copy`: a child of another test's thread could inherit the open file, and keep it from running.
    succeed(Command::new("cp").arg(VKCUDA).arg(at("bin")));
    let mut installed = Command::new(at("bin/vkcuda"));
    installed.args(["run", "./client"]).current_dir(&folder);
    assert!(run(&mut installed).errors.contains("libcuda.so.1 is in neither"));
    symlink(library(), at("lib/vkcuda/libcuda.so.1")).unwrap();
    assert_eq!(succeed(&mut installed), "13000");
}

#[test]
fn run_passes_arguments_status_and_signals_through() {
    assert_eq!(succeed(&mut vkcuda(&["run", "printf", "%s|", "--help", "a b"])), "--help|a b|");
    assert_eq!(run(&mut vkcuda(&["run", "--", "sh", "-c", "exit 7"])).status.code(), Some(7));
    assert_eq!(run(&mut vkcuda(&["run", "--", "sh", "-c", "kill -TERM $$"])).status.signal(), Some(15));
    assert_eq!(run(&mut vkcuda(&["run", "--", "no-such-program"])).status.code(), Some(127));
}

#[test]
fn doctor_ends_with_a_kernel() {
    assert!(succeed(&mut vkcuda(&["doctor"])).ends_with("ran a kernel, and its results are right.\n"));
    let report = succeed(vkcuda(&["doctor", "--json"]).env("VKCUDA_PROFILE", "gfx803"));
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!((&report["ok"], &report["devices"][0]["kernel_error"]), (&json!(true), &Value::Null));
    assert!(
        report["devices"][0]["emulated"].as_array().unwrap().contains(&json!("half precision")),
        "{report}"
    );
}

#[test]
fn the_full_doctor_tests_for_as_long_as_it_is_told_and_writes_a_report() {
    let folder = tempdir().unwrap();
    let mut doctor = vkcuda(&["doctor", "--full", "--seconds", "10", "--json"]);
    // The user's choice of arithmetic must not make the cases fail.
    let printed = succeed(doctor.current_dir(&folder).env("VKCUDA_FP", "fast"));
    let tally = &serde_json::from_str::<Value>(&printed).unwrap()["self_test"]["devices"][0];
    assert!(tally["passed"].as_u64() > Some(0) && tally["failed"] == json!([]), "{printed}");
    let report = fs::read_to_string(folder.path().join("vkcuda-report.txt")).unwrap();
    for part in ["Driver:", "VKCUDA_FP=\"fast\"", "fused_fma_f32", "ok     kernels.", "NVIDIA's answers"] {
        assert!(report.contains(part), "{part} is not in:\n{report}");
    }
}

#[test]
fn the_full_doctor_writes_a_report_when_there_is_no_device() {
    let folder = tempdir().unwrap();
    let ran = run(vkcuda(&["doctor", "--full", "--report", "bug.txt"]).current_dir(&folder).envs(NO_DRIVER));
    assert!(!ran.status.success() && ran.out.ends_with("The report is in bug.txt.\n"), "{}", ran.out);
    assert!(fs::read_to_string(folder.path().join("bug.txt")).unwrap().contains("No device can run kernels"));
}

fn compile(folder: &TempDir, arguments: &[&str]) -> Command {
    fs::write(folder.path().join("module.ptx"), MODULE).unwrap();
    let mut command = vkcuda(&["compile", "module.ptx"]);
    command.args(arguments).current_dir(folder).env("VKCUDA_CACHE_DIR", folder.path().join("cache"));
    command.env_remove("CUDA_CACHE_DISABLE");
    command
}

#[test]
fn compile_names_the_kernel_that_fails_and_goes_on() {
    let folder = tempdir().unwrap();
    let Ran { status, out, errors } = run(&mut compile(&folder, &[]));
    assert!(
        out.contains("in the Vulkan driver") && out.ends_with("Compiled 1 of 2 kernels.\n"),
        "{out}{errors}"
    );
    assert!(errors.contains("kernel `too_new`: line 9") && !status.success(), "{errors}");
    assert!(run(&mut compile(&folder, &["--kernel", "absent"])).errors.contains("it has: store, too_new"));

    let cache = |arguments: &[&str]| {
        succeed(
            vkcuda(arguments)
                .env("VKCUDA_CACHE_DIR", folder.path().join("cache"))
                .env_remove("CUDA_CACHE_DISABLE"),
        )
    };
    assert!(!cache(&["cache"]).contains(": 0 entries"));
    assert!(cache(&["cache", "clear"]).contains(": 0 entries"));
}

#[test]
fn processes_share_the_cache_and_mend_it() {
    let folder = tempdir().unwrap();
    let translates = || {
        let ran = run(compile(&folder, &["--kernel", "store"]).env("VKCUDA_LOG", "debug"));
        assert!(ran.status.success(), "{}", ran.errors);
        ran.errors.contains("translated `")
    };
    let mut racing = [(); 3].map(|()| compile(&folder, &["--kernel", "store"]));
    std::thread::scope(|scope| racing.iter_mut().for_each(|command| drop(scope.spawn(|| succeed(command)))));
    assert!(!translates());
    for entry in fs::read_dir(folder.path().join("cache")).unwrap() {
        fs::File::options().write(true).open(entry.unwrap().path()).unwrap().set_len(20).unwrap();
    }
    assert!(translates() && !translates());
}

#[test]
fn compile_reads_a_compressed_file() {
    let folder = tempdir().unwrap();
    let mut command = compile(&folder, &["--target", "gfx803", "--kernel", "store"]);
    // A zstd frame with a window of 1 KiB, and one block that is stored as it is.
    let block = (MODULE.len() as u32) << 3 | 1;
    let frame = [&[0x28, 0xb5, 0x2f, 0xfd, 0, 0], &block.to_le_bytes()[..3], MODULE.as_bytes()].concat();
    fs::write(folder.path().join("module.ptx"), &frame).unwrap();
    assert!(succeed(&mut command).ends_with("Compiled 1 of 1 kernels.\n"));
    fs::write(folder.path().join("module.ptx"), &frame[..100]).unwrap();
    assert!(run(&mut command).errors.contains("the module can't be read"));
}

#[test]
fn compile_for_a_target_needs_no_driver_and_describes_its_output() {
    let folder = tempdir().unwrap();
    let read = |name| fs::read(folder.path().join(name)).unwrap();
    for output in ["out", "one.spv"] {
        let arguments = ["--target", "gfx803", "--kernel", "store", "--block", "8,4", "-o", output];
        succeed(compile(&folder, &arguments).envs(NO_DRIVER));
    }
    assert_eq!(read("out/store.spv")[..4], 0x0723_0203_u32.to_le_bytes());
    assert_eq!(read("out/store.spv"), read("one.spv"));

    let description: Value = serde_json::from_slice(&read("one.json")).unwrap();
    let (kernel, data) = (&description["kernels"][0], &description["data"]);
    assert_eq!((&description["format"], &description["target"]), (&json!(1), &json!("gfx803")));
    assert_eq!((&kernel["file"], &kernel["block"]), (&json!("one.spv"), &json!([8, 4, 1])));
    assert_eq!(kernel["parameters"], json!([{ "offset": 0, "bytes": 4 }, { "offset": 8, "bytes": 8 }]));
    assert_eq!(kernel["inputs"], json!([{ "name": "data", "offset": 16, "bytes": 8 }]));
    assert_eq!(data["contents"], json!([{ "offset": 0, "hex": "02010000" }]));
    assert!(
        run(&mut compile(&folder, &["--target", "gfx803", "-o", "two.spv"]))
            .errors
            .contains("holds one kernel")
    );
}
