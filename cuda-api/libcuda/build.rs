fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "unix") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcuda.so.1");
        // The driver's threads outlive a dlclose.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
        // cuGetProcAddress must give our functions, even in a program that defines the same names.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic");
    } else if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|environment| environment == "gnu") {
        // Programs that link with the library must ask for it by NVIDIA's name, not cargo's.
        println!("cargo::rustc-cdylib-link-arg={}/nvcuda.def", env!("CARGO_MANIFEST_DIR"));
    }
}
