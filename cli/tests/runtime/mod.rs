//! The runtime libraries, as programs that were linked with NVIDIA's meet them.

use std::fs;
use std::process::Command;

use tempfile::tempdir;

use crate::{library, run, succeed, vkcuda};

const CLIENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/runtime/client.c");

#[test]
fn each_version_takes_the_place_of_a_bundled_one() {
    for (soname, option, expected) in [
        ("libcudart.so.11.0", "-DTEXTURE_REFERENCES", "11080 121"),
        ("libcudart.so.12", "-O0", "12090 21"),
        ("libcudart.so.13", "-O0", "13000 21"),
    ] {
        let folder = tempdir().unwrap();
        let tool =
            |name, arguments: &[&str]| succeed(Command::new(name).current_dir(&folder).args(arguments));
        tool("cc", &["-c", option, CLIENT]);
        // The bundled library has NVIDIA's names and versions, and fails every call.
        let wanted = tool("nm", &["--undefined-only", "--format=just-symbols", "client.o"]);
        let stubs = wanted.lines().filter(|name| name.contains("cuda"));
        let stubs: String = stubs.map(|name| format!("int {name}() {{ return 1; }}")).collect();
        fs::write(folder.path().join("stubs.c"), stubs).unwrap();
        fs::write(folder.path().join("versions"), format!("{soname} {{ global: *; }};")).unwrap();
        let naming = format!("-Wl,-soname,{soname},--version-script=versions");
        tool("cc", &["-shared", "-fPIC", "stubs.c", &naming, "-o", soname]);
        tool("cc", &["client.o", soname, "-Wl,--disable-new-dtags,-rpath,$ORIGIN", "-o", "client"]);

        assert!(!run(&mut Command::new(folder.path().join("client"))).status.success());
        let ran = run(vkcuda(&["run", "./client"]).current_dir(&folder).env("VKCUDA_LOG", "error"));
        assert_eq!((ran.out, &*ran.errors), (format!("{expected} cudaErrorInvalidDeviceFunction"), ""));
    }
}

#[test]
fn a_program_links_with_the_static_library() {
    let folder = tempdir().unwrap();
    let archive = library().with_file_name("libcudart64_12.a");
    succeed(Command::new("cc").current_dir(&folder).arg(CLIENT).arg(archive).args(["-o", "client"]));
    assert!(succeed(vkcuda(&["run", "./client"]).current_dir(&folder)).starts_with("12090 21 "));
}
