//! The stand-ins for nvcc and ptxas, in front of a toolkit of shell scripts.

use std::process::Command;
use std::{env, fs};

use tempfile::{TempDir, tempdir};

use crate::{MODULE, run, succeed, vkcuda};

/// Prints its arguments, fails on request, and copies `k.ptx` to the last of them.
const TOOL: &str = r#"#!/bin/sh
echo "$@"
case "$*" in *bad*) exit 3 ;; *-o*) for last; do :; done; cp k.ptx "$last" ;; esac"#;

fn toolkit() -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("k.ptx"), MODULE).unwrap();
    // Not `fs::write`: a child of another test's thread could inherit the open file, and keep it from running.
    let script = r#"mkdir bin include; echo "$0" >bin/nvcc; chmod +x bin/nvcc; cp bin/nvcc bin/ptxas"#;
    succeed(Command::new("sh").args(["-c", script, TOOL]).current_dir(&folder));
    folder
}

fn shell(toolkit: &TempDir, line: &str) -> Command {
    let mut command = vkcuda(&["run", "--", "sh", "-c", line]);
    let path = format!("{}/bin:{}", toolkit.path().display(), env::var("PATH").unwrap());
    command.current_dir(toolkit).env("PATH", path).env("VKCUDA_CACHE_DIR", toolkit.path().join("cache"));
    command
}

#[test]
fn cubins_hold_ptx() {
    let toolkit = toolkit();
    let asked = succeed(&mut shell(&toolkit, "nvcc --cubin -arch sm_80 k.cu"));
    assert_eq!(asked, "--ptx k.cu -arch=compute_80 -cudart=shared -o k.cubin\n");
    assert_eq!(succeed(&mut shell(&toolkit, "ptxas -O3 --gpu-name sm_80 k.ptx -o assembled")), "");
    for cubin in ["k.cubin", "assembled"] {
        assert!(fs::read(toolkit.path().join(cubin)).unwrap().starts_with(b"\x7fELF"));
        succeed(vkcuda(&["compile", cubin, "--target", "gfx803", "--kernel", "store"]).current_dir(&toolkit));
    }
}

#[test]
fn the_rest_of_a_toolkit_shows_through() {
    let toolkit = toolkit();
    assert_eq!(succeed(&mut shell(&toolkit, "ptxas --version")), "--version\n");
    assert_eq!(run(&mut shell(&toolkit, "nvcc --cubin bad.cu")).status.code(), Some(3));
    let headers = r#"test -d "$(dirname "$(command -v nvcc)")/../include" && test -x "$CUDA_BIN_PATH/nvcc""#;
    succeed(&mut shell(&toolkit, headers));
    succeed(shell(&toolkit, headers).env("CUDA_CACHE_DISABLE", "1").env("TMPDIR", toolkit.path()));
}

#[test]
fn a_switch_is_set_unless_the_user_has_set_it() {
    let switch = || vkcuda(&["run", "printenv", "CUPY_COMPILE_WITH_PTX"]);
    assert_eq!(succeed(&mut switch()), "1\n");
    assert_eq!(succeed(switch().env("CUPY_COMPILE_WITH_PTX", "0")), "0\n");
}
