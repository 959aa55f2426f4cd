//! The parser and the translator: any text is translated or refused, and never blamed on us.

use std::fs;
use std::path::Path;

use ptx_to_spirv::{Addressing, Error, ErrorKind, FloatMode, Module, Options};
use vkcuda::internal::PROFILES;

use super::{files, text};

/// Longer kernels slow the search, and hold little that shorter ones don't.
const MOST_SEED_BYTES: usize = 6000;
const HEADER: &str = ".version 8.8\n.target sm_80\n.address_size 64\n";

pub fn run(input: &[u8]) {
    // The last two bytes choose what it is translated for. The seeds end in a comment.
    let &[.., profile, choices] = input else { return };
    let Some(module) = unless_refused(Module::parse(input)) else { return };
    let mut target = PROFILES[usize::from(profile) % PROFILES.len()].target();
    target.runs_untaken_loads = choices & 0x20 != 0;
    target.exact_high_products = choices & 0x40 != 0;
    let mut options = Options::default();
    options.float_mode = [FloatMode::Default, FloatMode::Strict, FloatMode::Fast][usize::from(choices % 3)];
    options.addressing =
        [Addressing::Identity, Addressing::Offset, Addressing::Table][usize::from(choices / 3 % 3)];
    options.shared_in_scratch = choices % 5 == 0;
    options.checked = choices & 0x10 != 0;
    for kernel in module.kernels().iter().take(2) {
        unless_refused(module.translate(&kernel.name, &target, &options));
    }
}

pub fn unless_refused<T>(outcome: Result<T, Error>) -> Option<T> {
    outcome.inspect_err(|error| assert!(error.kind() != ErrorKind::Internal, "{}", error.message())).ok()
}

/// Each short kernel of the repository as a module of its own.
pub fn seeds(repository: &Path) -> Vec<Vec<u8>> {
    let paths =
        ["conformance", "examples", "fuzz/seeds"].map(|folder| files(&repository.join(folder), "ptx"));
    let mut seeds = Vec::new();
    for path in paths.concat() {
        let items = items(&fs::read_to_string(path).unwrap());
        for kernel in items.iter().filter(|item| item.contains(".entry")) {
            let [profile, choices] = [7, 11].map(|step| char::from(b'0' + (seeds.len() * step % 75) as u8));
            let seed = format!("{HEADER}{}//{profile}{choices}", with_what_it_names(kernel, &items));
            seeds.extend((seed.len() <= MOST_SEED_BYTES).then(|| seed.into_bytes()));
        }
    }
    seeds
}

/// A source's functions and variables, without comments and indentation.
fn items(source: &str) -> Vec<String> {
    let (mut items, mut item, mut depth) = (Vec::new(), String::new(), 0);
    let lines = source.lines().map(|line| line.split("//").next().unwrap_or_default().trim());
    for line in lines.filter(|line| !line.is_empty()) {
        if [".version", ".target", ".address_size", ".file"].iter().any(|start| line.starts_with(start)) {
            continue;
        }
        item.extend([line, "\n"]);
        depth = depth + line.matches('{').count() - line.matches('}').count();
        if depth == 0 && line.ends_with([';', '}']) {
            items.push(std::mem::take(&mut item));
        }
    }
    items
}

/// The first name outside parentheses.
fn name(item: &str) -> &str {
    let mut outside = item.split(['(', ')']).step_by(2).flat_map(text::tokens);
    outside.find(|token| token.starts_with(|c: char| c.is_alphabetic() || "_$".contains(c))).unwrap_or(item)
}

fn with_what_it_names(kernel: &str, items: &[String]) -> String {
    let mut text = kernel.to_owned();
    loop {
        let is_named = |item: &&String| !item.contains(".entry") && text.contains(name(item));
        let whole: String = items.iter().filter(is_named).map(String::as_str).chain([kernel]).collect();
        if whole.len() == text.len() || whole.len() > MOST_SEED_BYTES {
            return whole;
        }
        text = whole;
    }
}
