//! Stands in for `ptxas`: the output keeps the PTX.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;
use vkcuda::internal::{Reported, image};

use super::{pass_on, take_values, write_as_cubin};

pub fn run(real: Command, arguments: Vec<OsString>) -> Result<ExitCode> {
    let mut rest = arguments.clone();
    let output = take_values(&mut rest, &["-o", "--output-file"]).pop().unwrap_or("elf.o".into());
    let given =
        take_values(&mut rest, &["-ias", "--input-as-string"]).pop().map(OsString::into_encoded_bytes);
    let architecture = Reported::get()?.architecture;
    // Temporary files have any name, so the input is told by what it holds.
    let mut files = rest.iter().filter(|name| Path::new(name).is_file()).flat_map(fs::read);
    match given.or_else(|| files.find(|text| image::sources(text, architecture).is_ok())) {
        Some(ptx) => write_as_cubin(&ptx, Path::new(&output)),
        // Only a question, such as `--version`, or a mistake that the real one explains.
        None => pass_on(real, &arguments),
    }
}
