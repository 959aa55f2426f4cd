//! Runs NVIDIA's `nvcc` so that its output holds PTX, and its programs use the shared runtime library.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use vkcuda::internal::Reported;

use super::{pass_on, take_values, write_as_cubin};

pub fn run(mut real: Command, mut arguments: Vec<OsString>) -> Result<ExitCode> {
    target_ptx(&mut arguments, Reported::get()?.architecture);
    share_runtime(&mut arguments);
    let Some(cubin) = ask_for_ptx(&mut arguments) else { return pass_on(real, &arguments) };
    let status = real.args(&arguments).status().context("can't run nvcc")?;
    match fs::read(&cubin) {
        Ok(ptx) if status.success() => write_as_cubin(&ptx, &cubin),
        _ => Ok(ExitCode::from(status.code().map_or(1, |code| code as u8))),
    }
}

/// Replaces each real architecture with the virtual one that it would have been compiled from.
fn target_ptx(arguments: &mut Vec<OsString>, native: u32) {
    take_values(arguments, &["-code", "--gpu-code"]);
    for architecture in take_values(arguments, &["-arch", "--gpu-architecture"]) {
        arguments.push(match architecture.to_string_lossy().replace("sm_", "compute_") {
            name if name.starts_with("all") || name == "native" => format!("-arch=compute_{native}").into(),
            name => format!("-arch={name}").into(),
        });
    }
    for pair in take_values(arguments, &["-gencode", "--generate-code"]) {
        let pair = pair.to_string_lossy();
        let architecture = pair.split(',').find_map(|part| part.trim_matches('"').strip_prefix("arch="));
        let pair = architecture.map_or(pair.to_string(), |name| format!("arch={name},code={name}"));
        let option = format!("-gencode={pair}").into();
        if !arguments.contains(&option) {
            arguments.push(option);
        }
    }
}

fn share_runtime(arguments: &mut Vec<OsString>) {
    let none = take_values(arguments, &["-cudart", "--cudart"]).last().is_some_and(|kind| kind == "none");
    arguments.push(if none { "-cudart=none" } else { "-cudart=shared" }.into());
}

/// If a cubin is wanted, has PTX written in its place, and returns that place.
fn ask_for_ptx(arguments: &mut Vec<OsString>) -> Option<PathBuf> {
    let phase = arguments.iter().position(|argument| argument == "-cubin" || argument == "--cubin")?;
    let mut rewritten = arguments.clone();
    rewritten[phase] = "--ptx".into();
    let cubin = match take_values(&mut rewritten, &["-o", "--output-file"]).pop() {
        Some(named) => PathBuf::from(named),
        None => {
            let is_source = |path: &&Path| path.extension().is_some_and(|extension| extension == "cu");
            Path::new(arguments.iter().map(Path::new).rfind(is_source)?.file_name()?).with_extension("cubin")
        }
    };
    let folder = take_values(&mut rewritten, &["-odir", "--output-directory"]).pop().unwrap_or_default();
    let cubin = Path::new(&folder).join(cubin);
    rewritten.extend(["-o".into(), cubin.clone().into()]);
    *arguments = rewritten;
    Some(cubin)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(line: &str) -> String {
        let mut arguments = line.split(' ').map(OsString::from).collect();
        target_ptx(&mut arguments, 80);
        share_runtime(&mut arguments);
        ask_for_ptx(&mut arguments);
        arguments.join(" ".as_ref()).into_string().unwrap()
    }

    #[test]
    fn machine_code_becomes_ptx() {
        for (given, expected) in [
            (
                "--cubin -arch sm_80 src/k.v2.cu",
                "--ptx src/k.v2.cu -arch=compute_80 -cudart=shared -o k.v2.cubin",
            ),
            (
                "-cubin -arch=native k.cu -o out -cudart none",
                "--ptx k.cu -arch=compute_80 -cudart=none -o out",
            ),
            ("-arch=compute_70 -code=sm_86 -cudart=static k.cu", "k.cu -arch=compute_70 -cudart=shared"),
            ("-Xptxas -arch k.cu", "-Xptxas -arch k.cu -cudart=shared"),
            (
                "-gencode arch=compute_75,code=sm_75 -gencode=arch=compute_75,code=[sm_80,sm_86] k.cu",
                "k.cu -gencode=arch=compute_75,code=compute_75 -cudart=shared",
            ),
        ] {
            assert_eq!(rewritten(given), expected);
        }
    }
}
