//! Runs the target that `FUZZ_TARGET` names under libFuzzer. `scripts/fuzz` builds and starts it.
//!
//! A panic doesn't end the run. The shortest input for each place that panics is kept in `FUZZ_FINDINGS`.
#![no_main]

mod targets;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::{env, fs, panic};

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
use targets::{TARGETS, Target, text::Mutator};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).expect("FUZZ_TARGET names a target")
});
static MUTATOR: LazyLock<Mutator> = LazyLock::new(|| Mutator::new(repository()));
/// Where the latest panic was, and its message.
static PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));
static SHORTEST: LazyLock<Mutex<HashMap<String, usize>>> = LazyLock::new(Mutex::default);

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn folder(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

fn start() {
    for (index, seed) in (TARGET.seeds)(repository()).iter().enumerate() {
        fs::write(folder("FUZZ_CORPUS").join(format!("seed-{index}")), seed).unwrap();
    }
    panic::set_hook(Box::new(|info| {
        let place = info.location().map(ToString::to_string).unwrap_or_default();
        *PANIC.lock().unwrap() = (place, info.payload_as_str().unwrap_or_default().to_owned());
    }));
}

fn keep_finding(input: &[u8]) {
    let (place, message) = PANIC.lock().unwrap().clone();
    // One assertion can stand for many faults, so the message's words tell them apart.
    let words = message.chars().filter(char::is_ascii_alphabetic).take(60).collect::<String>();
    let name = format!("{}-{words}", place.rsplit(['/', '\\']).next().unwrap_or_default().replace(':', "-"));
    let mut shortest = SHORTEST.lock().unwrap();
    if shortest.get(&name).is_none_or(|&length| input.len() < length) {
        let path = folder("FUZZ_FINDINGS").join(&name);
        fs::write(&path, input).unwrap();
        eprintln!("finding: {place}: {message}\n    input: {}", path.display());
        shortest.insert(name, input.len());
    }
}

fuzz_target!(init: start(), |input: &[u8]| -> Corpus {
    if panic::catch_unwind(|| (TARGET.run)(input)).is_ok() {
        return Corpus::Keep;
    }
    keep_finding(input);
    Corpus::Reject
});

fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    if !TARGET.is_text || random.u8(..8) == 0 {
        return fuzzer_mutate(buffer, size, most);
    }
    let mutated = MUTATOR.mutate(&buffer[..size], &mut random);
    let size = mutated.len().min(most);
    buffer[..size].copy_from_slice(&mutated[..size]);
    size
});
