//! A few seconds of each fuzz target, the same on every run. `scripts/fuzz` runs them under libFuzzer.

#[path = "../../../../fuzz/src/targets/mod.rs"]
mod targets;

use std::path::Path;

use fastrand::Rng;
use targets::{TARGETS, text::Mutator};

fn damage(input: &[u8], random: &mut Rng) -> Vec<u8> {
    let (mut damaged, index) = (input.to_vec(), random.usize(..input.len()));
    match random.u8(..8) {
        0 => damaged.truncate(index + 1),
        1 => damaged.insert(index, random.u8(..)),
        2 | 3 => damaged[index] = 0xff,
        _ => damaged[index] ^= 1 << random.u8(..8),
    }
    damaged
}

fn fuzz(name: &str, rounds: usize) {
    let repository = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let target = TARGETS.iter().find(|target| target.name == name).unwrap();
    let (seeds, mut random) = ((target.seeds)(repository), Rng::with_seed(1));
    let mutator = target.is_text.then(|| Mutator::new(repository));
    assert!(seeds.len() >= 2);
    for seed in seeds.iter().cycle().take(rounds) {
        let input = (0..random.u8(1..4)).fold(seed.clone(), |input, _| match &mutator {
            Some(mutator) => mutator.mutate(&input, &mut random),
            None => damage(&input, &mut random),
        });
        let survived = std::panic::catch_unwind(|| (target.run)(&input)).is_ok();
        assert!(survived, "the input was:\n{}", input.escape_ascii().to_string().replace("\\n", "\n"));
    }
}

#[test]
fn ptx() {
    fuzz("ptx", 2000);
}

#[test]
fn fatbin() {
    fuzz("fatbin", 4000);
}

#[test]
fn linked() {
    fuzz("linked", 10_000);
}

#[test]
fn cache() {
    fuzz("cache", 4000);
}
