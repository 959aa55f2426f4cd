//! What the table claims is what the manual says.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use cuda_types::table::{ENTRY_POINTS, EntryPoint, State};

const MARKER: &str = "<!-- The rest is generated from cuda-api/types/src/table. -->\n";
/// CUDA 13's `cuda.h` declares each function's newest symbol, and these older ones.
const STILL_DECLARED: [&str; 3] = ["cuCtxGetDevice", "cuCtxSynchronize", "cuStreamGetCtx"];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn rows() -> impl Iterator<Item = &'static EntryPoint> + Clone {
    ENTRY_POINTS.iter().filter(|entry| !entry.per_thread)
}

fn is_newest(entry: &EntryPoint) -> bool {
    rows().all(|other| other.function() != entry.function() || other.since <= entry.since)
}

fn is_in_cuda_13(entry: &EntryPoint) -> bool {
    let elsewhere = entry.noun == "graphics_api" || entry.symbol.starts_with("cuProfiler");
    let replaced = entry.function() == "cuGraphInstantiate";
    STILL_DECLARED.contains(&entry.symbol) || is_newest(entry) && !elsewhere && !replaced
}

fn coverage() -> String {
    let declared: Vec<_> = rows().filter(|entry| is_in_cuda_13(entry)).collect();
    assert_eq!(declared.len(), 449);
    let count = |state| declared.iter().filter(|entry| entry.state == state).count();
    let (done, hints) = (count(State::Done), count(State::Hint));
    let mut page = format!(
        "\nvkcuda implements {} of the {} functions in CUDA 13's `cuda.h`; {hints} of those are hints. It exports {} symbols.\n",
        done + hints,
        declared.len(),
        ENTRY_POINTS.len(),
    );
    let all: Vec<_> = rows().collect();
    for noun in all.chunk_by(|a, b| a.noun == b.noun) {
        writeln!(page, "\n### {}\n", noun[0].noun.replace('_', " ")).unwrap();
        let mut by_state: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for entry in noun {
            let (order, state) = match entry.state {
                State::Done => (0, "Implemented"),
                State::Hint => (1, "Hint"),
                State::Refused => (2, "Refused"),
            };
            by_state.entry((order, entry.note, state)).or_default().push(format!("`{}`", entry.symbol));
        }
        writeln!(page, "| State | Symbols | Note |\n|---|---|---|").unwrap();
        for ((_, note, state), symbols) in by_state {
            writeln!(page, "| {state} | {} | {note} |", symbols.join(", ")).unwrap();
        }
    }
    page
}

#[test]
fn the_manual_is_current() {
    let path = root().join("docs/api.md");
    let present = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (written, _) = present.split_once(MARKER).expect("the marker is gone");
    let wanted = format!("{written}{MARKER}{}", coverage());
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, wanted).unwrap();
    } else {
        assert!(present == wanted, "docs/api.md is stale: run `UPDATE_DOCS=1 cargo test -p cuda-types`");
    }
}
