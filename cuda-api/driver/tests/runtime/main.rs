//! The runtime on whatever Vulkan device is here, through the interface that the C libraries use.

mod embedding;
mod failures;
mod kernels;
mod memory;
mod safe_api;
mod streams;
mod support;
mod transfers;

use std::process::Command;

/// The configuration is read once in a process, so each profile gets a process of its own.
#[test]
fn everything_passes_where_pointers_are_not_device_addresses() {
    for profile in ["skewed", "amd-windows"] {
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["--skip", "everything_passes", "--skip", "failures::", "--skip", "a_second_process"])
            .env("VKCUDA_PROFILE", profile)
            .output()
            .unwrap();
        let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success(), "under {profile}: {}\n{out}\n{err}", output.status);
    }
}

#[test]
fn a_second_process_translates_nothing() {
    let cache =
        std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("cache-{}", std::process::id()));
    let translations = || {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.arg("kernels::each_launch_keeps").env_remove("CUDA_CACHE_DISABLE");
        let output = child.env("VKCUDA_CACHE_DIR", &cache).env("VKCUDA_LOG", "debug").output().unwrap();
        assert!(output.status.success());
        String::from_utf8_lossy(&output.stderr).matches("translated `").count()
    };
    let counts = [translations(), translations()];
    std::fs::remove_dir_all(&cache).unwrap();
    assert!(counts[0] > 0 && counts[1] == 0, "{counts:?}");
}
