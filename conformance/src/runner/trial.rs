//! What a running case is handed.

use std::collections::HashMap;
use std::fmt::{Debug, Display};

use bytemuck::Pod;
use cuda_types::Driver;

use super::observation::{Observation, Tolerance};
use crate::Gpu;

/// How many elements of an array are recorded as they are.
const SAMPLES: usize = 4;
const CLOSE_SAMPLES: usize = 24;

/// One run of one case: the driver under test, and the notebook for what it does.
///
/// A case fails by observing something else than NVIDIA's driver did, or by panicking. It must
/// observe only what every correct driver and GPU agree on: no addresses, times or memory sizes.
pub struct Trial {
    cuda: &'static Driver,
    input: String,
    label_uses: HashMap<String, usize>,
    pub(super) observations: Vec<Observation>,
}

impl Trial {
    pub(super) fn new(cuda: &'static Driver, input: &str) -> Self {
        Self { cuda, input: input.to_owned(), label_uses: HashMap::new(), observations: Vec::new() }
    }

    /// Empty, unless a tool runs variations of the case.
    pub fn input(&self) -> &str {
        &self.input
    }

    /// The raw entry points. Calling this initialises nothing.
    pub fn cuda(&self) -> &'static Driver {
        self.cuda
    }

    /// The first device, with its primary context current on this thread.
    pub fn gpu(&self) -> Gpu {
        Gpu::open(self.cuda)
    }

    /// Notes a value that must match exactly.
    pub fn observe(&mut self, label: impl Display, value: impl Debug) {
        self.note(label, &format!("{value:?}"), None);
    }

    /// Notes an array that must match bit for bit, as a hash and a few elements.
    pub fn digest<T: Pod + Debug>(&mut self, label: impl Display, values: &[T]) {
        let hash = xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(values));
        let samples: Vec<_> = spread(values, SAMPLES).collect();
        self.note(label, &format!("{hash:016x} of {} like {samples:?}", values.len()), None);
    }

    /// Notes a table as a hash of each column that isn't all zeroes, so that a failure shows which are wrong.
    pub fn digest_columns<T: Pod>(&mut self, label: impl Display, values: &[T], columns: usize) {
        let hashes = (0..columns).filter_map(|column| {
            let values: Vec<T> = values.iter().skip(column).step_by(columns).copied().collect();
            let bytes: &[u8] = bytemuck::cast_slice(&values);
            let hash = xxhash_rust::xxh3::xxh3_64(bytes) as u32;
            bytes.iter().any(|&byte| byte != 0).then(|| format!("{column}:{hash:08x} "))
        });
        self.note(label, &hashes.collect::<String>(), None);
    }

    /// Notes numbers that may differ by rounding, as evenly spread samples and the mean magnitude of all.
    pub fn close<T>(&mut self, label: impl Display, values: &[T], tolerance: Tolerance)
    where
        T: Copy + Debug + Into<f64>,
    {
        let mean = values.iter().map(|&value| value.into().abs()).sum::<f64>() / values.len() as f64;
        let samples: String = spread(values, CLOSE_SAMPLES).map(|value| format!("{value:?} ")).collect();
        self.note(label, &format!("{samples}{mean:?}"), Some(tolerance));
    }

    /// A label that is used again, as in a loop, gets a number.
    fn note(&mut self, label: impl Display, value: &str, tolerance: Option<Tolerance>) {
        let label = label.to_string();
        let uses = self.label_uses.entry(label.clone()).or_default();
        *uses += 1;
        let label = if *uses == 1 { label } else { format!("{label} #{uses}") };
        self.observations.push(Observation::new(&label, value, tolerance));
    }
}

/// Up to `count` elements, from the first to the last.
fn spread<T>(values: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(values.len());
    (0..count).map(move |index| &values[index * (values.len() - 1) / (count - 1).max(1)])
}
