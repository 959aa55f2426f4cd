//! Three packages build the one source, each for the CUDA version that ends its name.

use std::env::var;

fn main() {
    let package = var("CARGO_PKG_NAME").unwrap();
    let major: u32 = package.trim_start_matches("libcudart-").parse().unwrap();
    println!("cargo::rerun-if-changed=../build.rs");
    println!("cargo::rustc-check-cfg=cfg(since_12, since_13)");
    (12..=major).for_each(|since| println!("cargo::rustc-cfg=since_{since}"));
    if var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "unix") {
        let version = if major == 11 { "11.0".to_owned() } else { major.to_string() };
        for argument in [
            &format!("-Wl,-soname,libcudart.so.{version}"),
            // Programs ask for each symbol at a version that is named as the library is. Only GNU ld can add
            // that to rustc's own version script.
            "-fuse-ld=bfd",
            "-Wl,--default-symver",
            // Programs unregister their kernels at exit, which may be after a dlclose.
            "-Wl,-z,nodelete",
            // The driver is installed in the same folder.
            "-Wl,-rpath,$ORIGIN",
        ] {
            println!("cargo::rustc-cdylib-link-arg={argument}");
        }
    }
}
