//! Keeps the host off the pointers of buffers whose addresses we didn't choose. Such buffers may share pages.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use vkcuda_memory::host::{Access, GRANULARITY, Pages};

/// By address. They don't overlap.
static RESERVED: Mutex<BTreeMap<u64, Weak<Pages>>> = Mutex::new(BTreeMap::new());

/// Ranges that together cover some pointers.
#[derive(Default)]
pub(crate) struct Reservation(Vec<Arc<Pages>>);

impl Reservation {
    /// Fails if the host uses any of the pointers.
    pub fn at(pointer: u64, size: u64) -> Option<Self> {
        // Made first, so that a failure drops it after the lock is released.
        let mut reservation = Self::default();
        let mut reserved = RESERVED.lock();
        let (mut next, end) =
            (pointer - pointer % GRANULARITY, (pointer + size).next_multiple_of(GRANULARITY));
        while next < end {
            let before = reserved.range(..=next).next_back().and_then(|(_, pages)| pages.upgrade());
            let pages = match before.filter(|pages| next < pages.address() + pages.size()) {
                Some(pages) => pages,
                None => {
                    let gap_end = reserved.range(next..end).next().map_or(end, |(&start, _)| start);
                    let pages = Arc::new(Pages::at(next, gap_end - next, Access::None)?);
                    reserved.insert(next, Arc::downgrade(&pages));
                    pages
                }
            };
            next = pages.address() + pages.size();
            reservation.0.push(pages);
        }
        Some(reservation)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if self.0.is_empty() {
            return;
        }
        // Under the lock, so that a range is never in the map without being reserved, or the reverse.
        let mut reserved = RESERVED.lock();
        for pages in self.0.drain(..).filter_map(Arc::into_inner) {
            reserved.remove(&pages.address());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_share_pages_until_the_last_is_gone() {
        let base = 0x3125_0000_0000;
        let is_free = |granule| Pages::at(base + granule * GRANULARITY, GRANULARITY, Access::None).is_some();
        let middle = Reservation::at(base + GRANULARITY + 256, 256).unwrap();
        let around = Reservation::at(base + 8, 2 * GRANULARITY).unwrap();
        assert_eq!([0, 1, 2, 3].map(is_free), [false, false, false, true]);
        drop(around);
        assert_eq!([0, 1, 2].map(is_free), [true, false, true]);
        let _hosts = Pages::at(base + 2 * GRANULARITY, GRANULARITY, Access::None).unwrap();
        assert!(Reservation::at(base, 3 * GRANULARITY).is_none());
        drop(middle);
        assert_eq!([0, 1].map(is_free), [true, true]);
    }
}
