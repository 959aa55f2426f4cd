//! Which of the implemented functions the cases leave untried.

use std::collections::BTreeSet;

use cuda_types::table::{ENTRY_POINTS, State};

/// The outcomes that no case can have on every driver: `true` for a success, `false` for a failure.
const UNREACHABLE: &[(&str, bool)] = &[
    // NVIDIA's driver answers with its private tables, so there is nothing to compare.
    ("cuGetExportTable", true),
    // Only Windows has the identifier.
    ("cuDeviceGetLuid", true),
    // Lavapipe exports no semaphore.
    ("cuImportExternalSemaphore", true),
    ("cuSignalExternalSemaphoresAsync", true),
    ("cuWaitExternalSemaphoresAsync", true),
    ("cuDestroyExternalSemaphore", true),
    // These need two devices.
    ("cuCtxEnablePeerAccess", true),
    ("cuCtxDisablePeerAccess", true),
    ("cuDeviceGetP2PAttribute", true),
    ("cuDeviceGetP2PAtomicCapabilities", true),
];

/// A sentence for each outcome that is not among the calls that were seen.
pub fn gaps(calls: &BTreeSet<(String, bool)>) -> impl Iterator<Item = String> {
    let implemented = ENTRY_POINTS.iter().filter(|entry| entry.state != State::Refused && !entry.per_thread);
    implemented
        .flat_map(|entry| [(entry.symbol, true), (entry.symbol, false)])
        .filter(|wanted| !UNREACHABLE.contains(wanted) && !calls.contains(&(wanted.0.to_owned(), wanted.1)))
        .map(|(symbol, succeeds)| format!("{symbol} never {}", if succeeds { "succeeds" } else { "fails" }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_success_leaves_the_failure_wanted() {
        let gaps: Vec<_> = gaps(&[("cuInit".to_owned(), true)].into()).collect();
        let has = |gap: &str| gaps.iter().any(|found| found == gap);
        assert!(has("cuInit never fails") && !has("cuInit never succeeds") && !has("cuGLInit never fails"));
    }
}
