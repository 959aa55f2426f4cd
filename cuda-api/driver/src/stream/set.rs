//! A context's streams, and the order that the legacy stream keeps with the blocking ones.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};
use smallvec::{SmallVec, smallvec};

use super::queue::{Locked, Queue, Work};
use super::stalls::Stalls;
use super::{Position, StreamOptions};
use crate::Result;
use crate::context::{Core, unique_id};

/// The latest work of some streams.
pub(crate) type Ends = SmallVec<[Position; 2]>;

pub(super) struct Member {
    pub id: u64,
    pub options: StreamOptions,
    pub queue: Arc<Queue>,
    /// Kept from its first timed event on.
    pub stalls: OnceLock<Arc<Stalls>>,
    /// The count of legacy additions that it has been ordered after.
    legacy_seen: AtomicU64,
}

pub(crate) struct Streams {
    pub(super) legacy: Arc<Member>,
    /// With those whose handles are gone, until their work is done.
    others: Mutex<Vec<Arc<Member>>>,
    /// What every stream, even one yet to be made, must follow.
    gates: Mutex<Vec<Position>>,
    legacy_additions: AtomicU64,
    /// A blocking stream has had work that the legacy stream is not yet ordered after.
    blocking_additions: AtomicBool,
}

impl Streams {
    pub fn new(core: &Arc<Core>) -> Self {
        Self {
            legacy: Member::new(Queue::new(core, core.gpu.first_workspace()), StreamOptions::default()),
            others: Mutex::default(),
            gates: Mutex::default(),
            legacy_additions: AtomicU64::new(0),
            blocking_additions: AtomicBool::new(false),
        }
    }

    pub(super) fn create(&self, core: &Arc<Core>, options: StreamOptions) -> Result<Arc<Member>> {
        let member = Member::new(Queue::new(core, core.gpu.next_workspace(options.priority < 0)), options);
        let mut others = self.others.lock();
        // Pruning only when the list would grow keeps the cost of a new stream constant on average.
        if others.len() == others.capacity() {
            others.retain(|other| {
                Arc::strong_count(other) > 1 || !other.queue.lock().position().is_reached().unwrap_or(true)
            });
        }
        others.push(member.clone());
        let gates = self.closed_gates().clone();
        gates.into_iter().try_for_each(|gate| member.queue.lock().push(Work::Wait(gate)))?;
        Ok(member)
    }

    fn closed_gates(&self) -> MutexGuard<'_, Vec<Position>> {
        let mut gates = self.gates.lock();
        gates.retain(|gate| !gate.is_reached().unwrap_or(true));
        gates
    }

    /// Makes all later work, on any stream, follow `position`.
    pub(super) fn all_wait(&self, position: Position) -> Result<()> {
        self.closed_gates().push(position.clone());
        let mut members = self.others.lock().clone();
        members.push(self.legacy.clone());
        members.iter().try_for_each(|member| member.queue.lock().push(Work::Wait(position.clone())))
    }

    /// Locks a stream for adding work, ordered after whatever the legacy rules put before it.
    ///
    /// The legacy stream's lock is taken before any other's, never after.
    pub(super) fn begin<'a>(&self, member: &'a Arc<Member>) -> Result<Locked<'a>> {
        if Arc::ptr_eq(member, &self.legacy) {
            let queue = self.joined_legacy(member)?;
            self.legacy_additions.fetch_add(1, Ordering::Release);
            return Ok(queue);
        }
        if member.options.non_blocking {
            return Ok(member.queue.lock());
        }
        let additions = self.legacy_additions.load(Ordering::Acquire);
        let behind = member.legacy_seen.load(Ordering::Acquire) < additions;
        let legacy = behind.then(|| self.legacy.queue.lock().position());
        let mut queue = member.queue.lock();
        if let Some(position) = legacy {
            queue.push(Work::Wait(position))?;
            member.legacy_seen.fetch_max(additions, Ordering::Release);
        }
        self.blocking_additions.store(true, Ordering::Release);
        Ok(queue)
    }

    fn joined_legacy<'a>(&self, legacy: &'a Member) -> Result<Locked<'a>> {
        let mut queue = legacy.queue.lock();
        if self.blocking_additions.load(Ordering::Acquire)
            && self.blocking_additions.swap(false, Ordering::AcqRel)
        {
            self.blocking_ends().into_iter().try_for_each(|end| queue.push(Work::Wait(end)))?;
        }
        Ok(queue)
    }

    /// What waiting for a stream waits for. For the legacy stream, that includes the blocking ones,
    /// though merely asking puts no stream in order after another.
    pub(super) fn ends_of(&self, member: &Arc<Member>) -> Ends {
        let mut queue = member.queue.lock();
        let mut ends: Ends = smallvec![queue.position()];
        if Arc::ptr_eq(member, &self.legacy) && self.blocking_additions.load(Ordering::Acquire) {
            ends.extend(self.blocking_ends());
        }
        ends
    }

    fn blocking_ends(&self) -> Ends {
        let others = self.others.lock();
        others
            .iter()
            .filter(|other| !other.options.non_blocking)
            .map(|other| other.queue.lock().position())
            .collect()
    }

    /// The end of every stream's work so far.
    pub fn ends(&self) -> Ends {
        let mut ends: Ends = smallvec![self.legacy.queue.lock().position()];
        ends.extend(self.others.lock().iter().map(|other| other.queue.lock().position()));
        ends
    }

    pub fn close(&self) {
        self.legacy.queue.dismiss_worker();
        self.others.lock().drain(..).for_each(|other| other.queue.dismiss_worker());
    }
}

impl Member {
    fn new(queue: Arc<Queue>, options: StreamOptions) -> Arc<Self> {
        Arc::new(Self {
            id: unique_id(),
            options,
            queue,
            stalls: OnceLock::new(),
            legacy_seen: AtomicU64::new(0),
        })
    }
}
