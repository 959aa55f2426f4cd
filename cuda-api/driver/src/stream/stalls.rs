//! The times that a stream spends waiting for a kernel to be compiled.
//!
//! NVIDIA's driver compiles when a module is loaded, and we at a kernel's first launch. Programs tune themselves
//! by the time between two events, and give up on a kernel that seems too slow, so that time leaves these out.

use std::sync::Arc;

use parking_lot::Mutex;
use vk_backend::Timestamp;

use crate::Result;

/// The device's clock before and after each stall. Earlier work that still runs meanwhile delays the first.
#[derive(Default)]
pub(crate) struct Stalls(Mutex<Vec<[Arc<Timestamp>; 2]>>);

/// The stalls of a stream up to some point in it.
#[derive(Clone)]
pub(crate) struct StallsSoFar {
    all: Arc<Stalls>,
    count: usize,
}

impl Stalls {
    pub fn add(&self, stall: [Arc<Timestamp>; 2]) {
        self.0.lock().push(stall);
    }

    pub fn so_far(self: &Arc<Self>) -> StallsSoFar {
        StallsSoFar { all: self.clone(), count: self.0.lock().len() }
    }
}

impl StallsSoFar {
    /// Zero for points in different streams. Both must have been reached.
    pub fn nanoseconds_since(&self, earlier: &Self) -> Result<f64> {
        if !Arc::ptr_eq(&self.all, &earlier.all) {
            return Ok(0.0);
        }
        let between = &self.all.0.lock()[earlier.count.min(self.count)..earlier.count.max(self.count)];
        let lengths = between.iter().map(|[before, after]| Ok(after.since(before)?.unwrap_or(0.0)));
        let total = lengths.sum::<Result<f64>>()?;
        Ok(if self.count < earlier.count { -total } else { total })
    }
}
