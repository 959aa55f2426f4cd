//! One stream's order. Work goes straight to a lane until something needs the host; from then on
//! the stream is held, and a thread of its own feeds the rest through as it becomes possible.

use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use vk_backend::{Frontier, Recording, Timestamp};

use super::position::{Position, Promise};
use crate::context::Core;
use crate::kernel::{PreparedLaunch, Workspace};
use crate::transfer::DeviceTransfer;
use crate::{Error, ErrorKind, Result};

/// How long a stream keeps its thread after it was last held.
const WORKER_LINGER: Duration = Duration::from_millis(250);

thread_local! {
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread feeds a held stream, and so can't wait for it.
pub(crate) fn on_worker_thread() -> bool {
    IS_WORKER.get()
}

/// Something that may block. It moves the frontier past whatever it records.
pub(crate) type HostWork = Box<dyn FnOnce(&Queue, &mut Frontier) -> Result<()> + Send>;

/// An operation that has been checked, and holds what it needs.
pub(crate) enum Work {
    Launch(PreparedLaunch),
    Transfer(DeviceTransfer),
    Timestamp(Arc<Timestamp>),
    /// Part of a graph, recorded for this queue's lane.
    Replay(Arc<Recording>),
    Wait(Position),
    /// Records commands, and doesn't block.
    Commands(HostWork),
    /// Runs even after the context has failed.
    Host(HostWork),
    Fulfil(Promise),
}

pub(crate) struct Queue {
    pub core: Arc<Core>,
    pub workspace: Arc<Workspace>,
    /// How many threads need its waits for semaphores to be left to the device.
    pub hurrying: AtomicUsize,
    state: Mutex<State>,
    more_work: Condvar,
}

#[derive(Default)]
struct State {
    /// What the next work must follow. While the stream is held, its thread has this.
    frontier: Frontier,
    held: bool,
    backlog: VecDeque<Work>,
    has_worker: bool,
}

/// A queue that no other thread can add to.
pub(crate) struct Locked<'a> {
    queue: &'a Arc<Queue>,
    state: MutexGuard<'a, State>,
}

impl Queue {
    pub fn new(core: &Arc<Core>, workspace: Arc<Workspace>) -> Arc<Self> {
        Arc::new(Self {
            core: core.clone(),
            workspace,
            hurrying: 0.into(),
            state: Mutex::default(),
            more_work: Condvar::new(),
        })
    }

    pub fn lock<'a>(self: &'a Arc<Self>) -> Locked<'a> {
        Locked { queue: self, state: self.state.lock() }
    }

    /// Lets an idle thread go now.
    pub fn dismiss_worker(&self) {
        self.more_work.notify_one();
    }

    fn run(&self, work: Work, frontier: &mut Frontier) -> Result<()> {
        let (gpu, lane) = (&self.core.gpu, self.workspace.lane);
        match work {
            Work::Launch(launch) => launch.record(gpu, &self.workspace, frontier),
            Work::Transfer(transfer) => transfer.record(gpu, lane, frontier),
            Work::Timestamp(at) => {
                Ok(gpu.scheduler.record(lane, frontier, |recorder| recorder.timestamp(&at))?)
            }
            Work::Replay(recording) => Ok(gpu.scheduler.record(lane, frontier, |recorder| {
                // SAFETY: it is for this lane, and whoever launched the graph vouches for its memory.
                unsafe { recorder.replay(&recording) }
            })?),
            Work::Wait(position) => position.join(gpu, frontier),
            Work::Commands(work) | Work::Host(work) => work(self, frontier),
            Work::Fulfil(promise) => {
                promise.get_or_init(|| frontier.clone());
                Ok(())
            }
        }
    }

    /// A panic would leave the stream held for ever, and its waiters with it.
    fn run_guarded(&self, work: Work, frontier: &mut Frontier) -> Result<()> {
        catch_unwind(AssertUnwindSafe(|| self.run(work, frontier)))
            .unwrap_or_else(|_| Err(Error::new(ErrorKind::Unknown, "a panic stopped a stream's work")))
    }

    fn work_off_backlog(&self) {
        IS_WORKER.set(true);
        let mut state = self.state.lock();
        while state.held {
            let mut frontier = std::mem::take(&mut state.frontier);
            while let Some(work) = state.backlog.pop_front() {
                // Whoever sees the last promise kept must also see the stream free.
                if state.backlog.is_empty() && matches!(work, Work::Fulfil(_)) {
                    self.run(work, &mut frontier).ok();
                    break;
                }
                MutexGuard::unlocked(&mut state, || {
                    let wanted = self.core.check().is_ok() || matches!(work, Work::Host(_) | Work::Fulfil(_));
                    // The call that enqueued it has returned, so only the context can carry an error.
                    if wanted && let Err(error) = self.run_guarded(work, &mut frontier) {
                        self.core.fail(self.core.check().err().unwrap_or(error));
                    }
                });
            }
            (state.frontier, state.held) = (frontier, false);
            if !self.core.is_closing() {
                self.more_work.wait_for(&mut state, WORKER_LINGER);
            }
        }
        state.has_worker = false;
    }
}

impl Locked<'_> {
    pub fn push(&mut self, work: Work) -> Result<()> {
        let (queue, state) = (self.queue, &mut *self.state);
        let blocks = match &work {
            Work::Host(_) => true,
            Work::Wait(position) => position.frontier_on(&queue.core.gpu).is_none(),
            _ => false,
        };
        if !state.held && !blocks {
            return queue.run(work, &mut state.frontier);
        }
        if !state.has_worker {
            let worker = queue.clone();
            let spawned = std::thread::Builder::new()
                .name("vkcuda-stream".into())
                .spawn(move || worker.work_off_backlog());
            spawned.map_err(|error| {
                Error::new(ErrorKind::OutOfMemory, format!("no thread for a stream: {error}"))
            })?;
            state.has_worker = true;
        }
        state.backlog.push_back(work);
        if !std::mem::replace(&mut state.held, true) {
            queue.more_work.notify_one();
        }
        Ok(())
    }

    /// The end of the work so far.
    pub fn position(&mut self) -> Position {
        let gpu = &self.queue.core.gpu;
        if !self.state.held {
            return Position::recorded(gpu, self.state.frontier.clone());
        }
        if let Some(Work::Fulfil(promise)) = self.state.backlog.back() {
            return Position::promised(gpu, promise.clone());
        }
        let promise = Promise::default();
        self.state.backlog.push_back(Work::Fulfil(promise.clone()));
        Position::promised(gpu, promise)
    }
}
