//! What is fuzzed. A target takes any bytes, and panics if the code under test misbehaves.
//!
//! The driver's tests include this module too, for short seeded runs without libFuzzer.

mod cache;
mod images;
mod ptx;
pub mod text;

use std::fs;
use std::path::{Path, PathBuf};

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]),
    /// Valid inputs to start from, given the repository's root.
    pub seeds: fn(&Path) -> Vec<Vec<u8>>,
    /// Its inputs are best changed by a [`text::Mutator`].
    pub is_text: bool,
}

pub const TARGETS: [Target; 4] = [
    Target { name: "ptx", run: ptx::run, seeds: ptx::seeds, is_text: true },
    Target { name: "fatbin", run: images::fatbin, seeds: images::fatbin_seeds, is_text: false },
    Target { name: "linked", run: images::linked, seeds: images::linked_seeds, is_text: false },
    Target { name: "cache", run: cache::run, seeds: cache::seeds, is_text: false },
];

/// The files with this extension anywhere under a folder, in order.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let expand = |path: PathBuf| match path.is_dir() {
        true => files(&path, extension),
        false => Vec::from_iter(path.extension().is_some_and(|found| found == extension).then_some(path)),
    };
    paths.into_iter().flat_map(expand).collect()
}
