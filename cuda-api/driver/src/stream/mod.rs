//! Streams: where operations are checked, and put in order.

mod graph;
mod interop;
mod operation;
mod position;
mod queue;
mod set;
mod stalls;

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use vk_backend::{Features, Frontier, Patience};

pub use self::graph::{Graph, GraphNode};
pub use self::operation::{Comparison, HostFunction, Operation, Word};
pub(crate) use self::position::Position;
pub(crate) use self::queue::on_worker_thread;
use self::queue::{Queue, Work};
use self::set::Member;
pub(crate) use self::set::{Ends, Streams};
pub(crate) use self::stalls::StallsSoFar;
use crate::context::Context;
use crate::event::{Event, Mark};
use crate::kernel::Launch;
use crate::process::{check_process, settle_when_thread_ends};
use crate::transfer::{Route, Transfer, WordInMemory};
use crate::{Error, ErrorKind, Result};

/// The pauses between looks at a word that a stream waits for start short and double up to this.
const LONGEST_POLLING_PAUSE: Duration = Duration::from_millis(1);

thread_local! {
    static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

fn in_host_function() -> bool {
    IN_HOST_FUNCTION.get()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StreamOptions {
    /// Keeps no order with the legacy stream.
    pub non_blocking: bool,
    /// Lower is more urgent, as in CUDA. A hint.
    pub priority: i32,
}

/// A handle to a stream. Its work goes on after the last one is dropped.
#[derive(Clone)]
pub struct Stream {
    member: Arc<Member>,
    context: Context,
}

impl Context {
    /// The stream whose work follows that of all blocking streams, and the reverse.
    pub fn legacy_stream(&self) -> Stream {
        Stream { member: self.streams().legacy.clone(), context: self.clone() }
    }

    pub fn create_stream(&self, options: StreamOptions) -> Result<Stream> {
        self.check()?;
        Ok(Stream { member: self.streams().create(self.core(), options)?, context: self.clone() })
    }

    /// Moves the event to the end of all its streams' work so far.
    pub fn record(&self, event: &Event) -> Result<()> {
        let gatherer = self.create_stream(StreamOptions { non_blocking: true, priority: 0 })?;
        self.streams().ends().into_iter().try_for_each(|end| gatherer.push(Work::Wait(end)))?;
        gatherer.record(event)
    }

    /// Makes all its later work wait for the event's latest recording.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.check()?;
        event.latest().map_or(Ok(()), |mark| self.streams().all_wait(mark.position))
    }
}

impl Stream {
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Unique in the process, for ever.
    pub fn id(&self) -> u64 {
        self.member.id
    }

    pub fn options(&self) -> StreamOptions {
        self.member.options
    }

    /// Checks an operation and adds it to the stream. Waits for nothing but a kernel's compilation.
    ///
    /// # Safety
    /// Until it has run, the memory that it touches, through a kernel too, stays valid and free of races.
    pub unsafe fn enqueue(&self, operation: &Operation) -> Result<()> {
        let core = self.context.core();
        core.check()?;
        let work = match operation {
            Operation::Launch(launch) => {
                self.launch(launch)?;
                return if core.gpu.device.config.launch_blocking { self.synchronize() } else { Ok(()) };
            }
            Operation::Copy(transfer) => {
                // SAFETY: the caller's promise.
                return self.mirrored(transfer, || unsafe { self.follow(transfer.route(&self.context)?) });
            }
            // SAFETY: the caller's promise.
            Operation::Fill(fill) => return unsafe { self.follow(fill.route(&self.context)?) },
            Operation::HostFunction(function) => {
                let function = function.clone();
                Work::Host(Box::new(move |queue, frontier| call_host_function(&function, queue, frontier)))
            }
            Operation::Record(event) => return self.record(event),
            Operation::Wait(event) => return self.wait(event),
            &Operation::WriteValue { pointer, value } => {
                Work::Transfer(WordInMemory::at(&core.gpu, pointer, value.bytes())?.write(value.value()))
            }
            &Operation::WaitValue { pointer, value, comparison } => {
                let word = WordInMemory::at(&core.gpu, pointer, value.bytes())?;
                let holds = move |seen| comparison.holds(seen, value);
                Work::Host(Box::new(move |queue, frontier| poll_word(&word, holds, queue, frontier)))
            }
        };
        self.push(work)
    }

    /// Copies as CUDA's asynchronous calls do: pageable memory has been read or written when this returns.
    ///
    /// # Safety
    /// As for [`enqueue`](Self::enqueue), but pageable memory need only be valid during the call.
    pub unsafe fn copy(&self, transfer: &Transfer) -> Result<()> {
        // SAFETY: the caller's promise.
        self.mirrored(transfer, || unsafe { self.copy_memory(transfer) })
    }

    /// # Safety
    /// As for [`copy`](Self::copy).
    unsafe fn copy_memory(&self, transfer: &Transfer) -> Result<()> {
        let core = self.context.core();
        core.check()?;
        let transfer = match transfer.route(&self.context)? {
            Route::Host(transfer) => transfer,
            // SAFETY: the caller's promise.
            other => return unsafe { self.follow(other) },
        };
        // SAFETY: the caller keeps the memory valid during the call.
        if let Some(snapshot) = unsafe { transfer.snapshot(&core.gpu) }? {
            return self.push(Work::Transfer(snapshot));
        }
        let start = self.context.streams().begin(&self.member)?.position();
        let mut frontier = start.resolve()?.clone();
        // SAFETY: as above; `run` is done with host memory when it returns.
        let copied = unsafe { transfer.run(core, self.member.queue.workspace.lane, &mut frontier) };
        let joined = self.push(Work::Wait(Position::recorded(&core.gpu, frontier)));
        core.conclude(copied.and(joined))
    }

    /// Moves the event to the end of the work so far.
    pub fn record(&self, event: &Event) -> Result<()> {
        let core = self.context.core();
        core.check()?;
        let timed = event.has_timing() && core.gpu.vulkan.has(Features::TIMESTAMPS);
        let timestamp = timed.then(|| core.gpu.timestamps.take()).transpose()?;
        let mut queue = self.context.streams().begin(&self.member)?;
        if let Some(timestamp) = &timestamp {
            queue.push(Work::Timestamp(timestamp.clone()))?;
        }
        let stalls = timed.then(|| self.member.stalls.get_or_init(Arc::default).so_far());
        event.set(Mark { core: core.clone(), position: queue.position(), timestamp, stalls });
        Ok(())
    }

    /// Does something slow on the host. If that leaves the stream idle, its events don't count the time.
    pub fn uncounted<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(stalls) = self.member.stalls.get() else { return work() };
        let read_clock = || -> Result<_> {
            let timestamp = self.context.core().gpu.timestamps.take()?;
            self.push(Work::Timestamp(timestamp.clone())).and(Ok(timestamp))
        };
        let (before, done) = (read_clock()?, work()?);
        stalls.add([before, read_clock()?]);
        Ok(done)
    }

    /// Makes later work wait for the event's latest recording, on whichever device.
    pub fn wait(&self, event: &Event) -> Result<()> {
        self.context.check()?;
        event.latest().map_or(Ok(()), |mark| self.push(Work::Wait(mark.position)))
    }

    pub fn synchronize(&self) -> Result<()> {
        self.context.core().wait(&self.ends()?)
    }

    /// Whether all of its work has finished.
    pub fn is_idle(&self) -> Result<bool> {
        match self.ends()?.iter().try_fold(true, |all, end| Ok(all && end.is_reached()?)) {
            Ok(false) => self.context.check().map(|()| false),
            other => self.context.core().conclude(other),
        }
    }

    pub(crate) fn ends(&self) -> Result<Ends> {
        check_process()?;
        Ok(self.context.streams().ends_of(&self.member))
    }

    fn launch(&self, launch: &Launch) -> Result<()> {
        let prepare = || launch.prepare(self.context.core(), &self.member.queue.workspace);
        let may_stall = self.member.stalls.get().is_some() && !launch.is_compiled();
        self.push(Work::Launch(if may_stall { self.uncounted(prepare) } else { prepare() }?))
    }

    /// # Safety
    /// As for [`enqueue`](Self::enqueue).
    unsafe fn follow(&self, route: Route) -> Result<()> {
        match route {
            Route::Nothing => Ok(()),
            Route::Device(transfer) => self.push(Work::Transfer(transfer)),
            Route::Kernel(launch) => self.launch(&launch),
            Route::Host(transfer) => self.push(Work::Host(Box::new(move |queue, frontier| {
                queue.core.check()?;
                // SAFETY: the caller keeps the memory valid until this has run.
                unsafe { transfer.run(&queue.core, queue.workspace.lane, frontier) }
            }))),
        }
    }

    fn push(&self, work: Work) -> Result<()> {
        settle_when_thread_ends(self.context.device());
        let pushed = self.context.streams().begin(&self.member).and_then(|mut queue| queue.push(work));
        pushed.or_else(|error| self.context.check().and(Err(error)))
    }
}

impl PartialEq for Stream {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.member, &other.member)
    }
}

impl Eq for Stream {}

fn call_host_function(function: &HostFunction, queue: &Queue, frontier: &Frontier) -> Result<()> {
    let core = &queue.core;
    let status = core.conclude(core.gpu.scheduler.wait(frontier, core.patience()).map_err(Error::from));
    IN_HOST_FUNCTION.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(|| function(status)));
    IN_HOST_FUNCTION.set(false);
    outcome.map_err(|_| Error::new(ErrorKind::LaunchFailed, "a host function panicked"))
}

fn poll_word(
    word: &WordInMemory,
    holds: impl Fn(u64) -> bool,
    queue: &Queue,
    frontier: &Frontier,
) -> Result<()> {
    let core = &queue.core;
    core.gpu.scheduler.wait(frontier, Patience::Spin)?;
    let mut pause = Duration::from_micros(4);
    while !holds(word.read(&core.gpu)?) {
        if core.is_closing() {
            return Err(Error::new(ErrorKind::ContextDestroyed, "the context was destroyed during a wait"));
        }
        core.check()?;
        std::thread::sleep(pause);
        pause = (pause * 2).min(LONGEST_POLLING_PAUSE);
    }
    Ok(())
}
