//! One queue, its timeline semaphore, and the batch that is being filled for it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use ash::vk;
use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::recorder::Batch;
use crate::ticket::{LaneId, Ticket};
use crate::{Device, Error, Pipeline, Recorder, Result};

/// How long a batch gathers work for each batch that the device has yet to finish. A submission costs
/// as much as tens of launches, so gathering pays while the device has something else to do.
const GATHERING_STEP: Duration = Duration::from_micros(30);
const MOST_GATHERING_STEPS: u32 = 8;
/// Where a batch costs the host more than that, the device is idle again by the next launch. So while the program
/// waits for nothing, a batch gathers for this many times what the last one cost.
const GATHERING_PER_OVERHEAD: u32 = 4;
/// A batch that is guessed to run this long is closed, far short of any watchdog.
const BATCH_COST_LIMIT: Duration = Duration::from_millis(50);
/// A program that is this far ahead of the device waits for it.
const MOST_BATCHES_IN_FLIGHT: usize = 1024;
const MOST_SPARE_BATCHES: usize = 32;
/// Blocked waits wake this often to see whether the device was given up.
const BLOCKING_SLICE: Duration = Duration::from_millis(200);

pub(crate) struct Lane {
    device: Arc<Device>,
    id: LaneId,
    stages: vk::PipelineStageFlags,
    pub semaphore: vk::Semaphore,
    /// The number of the last batch given to the queue.
    submitted: AtomicU64,
    /// The number of the last batch that the host has seen finished.
    completed: AtomicU64,
    /// Something has asked for the lane's work since the last submission.
    is_awaited: AtomicBool,
    state: Mutex<State>,
}

struct State {
    open: Option<Open>,
    /// Oldest first, ending with batch number `submitted`.
    in_flight: VecDeque<Batch>,
    spare: Vec<Batch>,
    /// Begun while the host had nothing else to do.
    ready: Option<Batch>,
    sequence: u64,
    /// Recordings up to this one are behind a barrier.
    fenced: u64,
    /// The last batch ended without its barrier, so the next starts with one, unless the last is done by then.
    owes_barrier: bool,
    last_submission: Instant,
    /// What it took to begin and submit the last batch.
    overhead: Duration,
}

struct Open {
    batch: Batch,
    /// Batches of other lanes that must finish first.
    waits: SmallVec<[(vk::Semaphore, u64); 2]>,
    /// It holds more than timestamps.
    has_work: bool,
    time_to_begin: Duration,
}

impl Lane {
    pub fn new(device: &Arc<Device>, id: LaneId) -> Result<Self> {
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        // SAFETY: timeline semaphores are enabled.
        let semaphore =
            device.call("vkCreateSemaphore", |raw| unsafe { raw.create_semaphore(&info, None) })?;
        let mut stages = vk::PipelineStageFlags::TRANSFER;
        if device.queues[id.0].flags.contains(vk::QueueFlags::COMPUTE) {
            stages |= vk::PipelineStageFlags::COMPUTE_SHADER;
        }
        let state = State {
            open: None,
            in_flight: VecDeque::new(),
            spare: Vec::new(),
            ready: None,
            sequence: 0,
            fenced: 0,
            owes_barrier: false,
            last_submission: Instant::now(),
            overhead: Duration::ZERO,
        };
        let (submitted, completed, is_awaited) = Default::default();
        Ok(Self {
            device: device.clone(),
            id,
            stages,
            semaphore,
            submitted,
            completed,
            is_awaited,
            state: Mutex::new(state),
        })
    }

    /// Records work that follows recording number `after` of this lane, and `waits`, which are submitted.
    /// Also tells whether the batch was left open.
    pub fn record(
        &self,
        after: u64,
        waits: &[(vk::Semaphore, u64)],
        commands: impl FnOnce(&mut Recorder),
    ) -> Result<(Ticket, bool)> {
        self.device.check()?;
        let state = &mut *self.state.lock();
        // A wait holds up its whole batch, so earlier work goes first.
        if !waits.is_empty() {
            self.submit(state)?;
        }
        let open = match &mut state.open {
            Some(open) => open,
            None => {
                let (start, batch) = (Instant::now(), self.begin(state)?);
                let time_to_begin = start.elapsed();
                state.open.insert(Open { batch, waits: SmallVec::new(), has_work: false, time_to_begin })
            }
        };
        open.waits.extend_from_slice(waits);
        let mut recorder = Recorder { batch: &mut open.batch, stages: self.stages };
        if after > state.fenced {
            recorder.barrier();
            state.fenced = state.sequence;
        }
        commands(&mut recorder);
        open.has_work |= !open.batch.unfenced.is_empty();
        state.sequence += 1;
        let submitted = self.submitted.load(Ordering::Relaxed);
        let ticket = Ticket { lane: self.id, batch: submitted + 1, sequence: state.sequence };

        // A lone timestamp stays, so that it is taken right before the work that it times.
        // So does work after a wait for an engine, so that the signal that follows goes in the same submission.
        let expects_signal = !open.batch.waits.is_empty();
        let due = open.has_work
            && (open.batch.cost >= BATCH_COST_LIMIT || !expects_signal && self.has_gathered(state));
        if due {
            self.submit(state)?;
        }
        Ok((ticket, !due))
    }

    fn has_gathered(&self, state: &State) -> bool {
        let unfinished = self.submitted.load(Ordering::Relaxed) - self.completed.load(Ordering::Relaxed);
        let overhead = if self.is_awaited.load(Ordering::Relaxed) { Duration::ZERO } else { state.overhead };
        let time = (GATHERING_STEP * unfinished as u32).max(overhead * GATHERING_PER_OVERHEAD);
        state.last_submission.elapsed() >= time.min(GATHERING_STEP * MOST_GATHERING_STEPS)
    }

    fn begin(&self, state: &mut State) -> Result<Batch> {
        let submitted = self.submitted.load(Ordering::Relaxed);
        if state.in_flight.len() >= MOST_BATCHES_IN_FLIGHT {
            self.block_until(submitted + 1 - MOST_BATCHES_IN_FLIGHT as u64)?;
        }
        let is_idle = self.has_finished(submitted)?;
        self.reclaim(state);
        let mut batch = state.ready.take().map_or_else(|| self.begin_spare(state), Ok)?;
        if state.owes_barrier && !is_idle {
            batch.unfenced = self.stages;
            batch.barrier(self.stages);
        }
        Ok(batch)
    }

    /// Begins the next batch ahead of need. A program that waits for each launch then doesn't wait for this.
    pub fn get_ready(&self) {
        if let Some(mut state) = self.state.try_lock().filter(|state| state.ready.is_none()) {
            // A failure comes again when the batch is needed.
            let Ok(mut batch) = self.begin_spare(&mut state) else { return };
            if let Some(pipeline) = state.in_flight.back().and_then(|last| last.pipelines().last()) {
                batch.expect(pipeline);
            }
            state.ready = Some(batch);
        }
    }

    fn begin_spare(&self, state: &mut State) -> Result<Batch> {
        let mut batch = match state.spare.pop() {
            Some(batch) => batch,
            None => Batch::new(
                &self.device,
                self.device.queues[self.id.0].family,
                vk::CommandBufferLevel::PRIMARY,
            )?,
        };
        batch.begin()?;
        Ok(batch)
    }

    fn reclaim(&self, state: &mut State) {
        let unfinished = self.submitted.load(Ordering::Relaxed) - self.completed.load(Ordering::Acquire);
        for mut batch in state.in_flight.drain(..state.in_flight.len() - unfinished as usize) {
            batch.release();
            if state.spare.len() < MOST_SPARE_BATCHES {
                state.spare.push(batch);
            }
        }
    }

    /// Lets go of what finished batches hold.
    pub fn collect(&self) -> Result<()> {
        self.has_finished(self.submitted.load(Ordering::Relaxed))?;
        self.reclaim(&mut self.state.lock());
        Ok(())
    }

    fn submit(&self, state: &mut State) -> Result<()> {
        self.device.check()?;
        let Some(Open { mut batch, waits, time_to_begin, .. }) = state.open.take() else { return Ok(()) };
        let start = Instant::now();
        // Only a barrier shows writes to the host. For later work the semaphore is enough, once it has been seen.
        state.owes_barrier = !batch.reaches_host;
        if batch.reaches_host {
            batch.unfenced |= self.stages;
            batch.barrier(self.stages | vk::PipelineStageFlags::HOST);
        }
        state.fenced = state.sequence;

        let number = [self.submitted.load(Ordering::Relaxed) + 1];
        let (semaphores, values): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) =
            waits.into_iter().chain(batch.waits.drain(..)).unzip();
        let (signals, signalled): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) =
            batch.signals.drain(..).chain([(self.semaphore, number[0])]).unzip();
        let wait_stages = SmallVec::<[_; 4]>::from_elem(vk::PipelineStageFlags::ALL_COMMANDS, values.len());
        let mut timeline = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&values)
            .signal_semaphore_values(&signalled);
        let info = vk::SubmitInfo::default()
            .wait_semaphores(&semaphores)
            .wait_dst_stage_mask(&wait_stages)
            .command_buffers(std::slice::from_ref(&batch.commands))
            .signal_semaphores(&signals)
            .push_next(&mut timeline);
        let device = &self.device;
        // SAFETY: the batch is recording.
        let end = |raw: &ash::Device| unsafe { raw.end_command_buffer(batch.commands) };
        let submit = |raw: &ash::Device| {
            device.queues[self.id.0].with(|queue| {
                // SAFETY: the queue is locked, and the batch is kept until it has run.
                let submit = || unsafe { raw.queue_submit(queue, &[info], vk::Fence::null()) };
                (!device.health.is_stopped()).then(submit).transpose()
            })
        };
        let submitted =
            device.call("vkEndCommandBuffer", end).and_then(|()| device.insist("vkQueueSubmit", submit));
        submitted.and_then(|taken| taken.ok_or(Error::DeviceLost)).map_err(|error| device.give_up(error))?;
        state.in_flight.push_back(batch);
        state.last_submission = Instant::now();
        state.overhead = time_to_begin + (state.last_submission - start);
        self.is_awaited.store(false, Ordering::Relaxed);
        self.submitted.store(number[0], Ordering::Release);
        Ok(())
    }

    /// Makes sure that the queue has this batch.
    pub fn flush(&self, batch: u64) -> Result<()> {
        if self.submitted.load(Ordering::Acquire) < batch {
            let mut state = self.state.lock();
            if self.submitted.load(Ordering::Relaxed) < batch {
                self.submit(&mut state)?;
            }
        }
        self.is_awaited.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Submits the open batch, if any, and gives the number of the last.
    pub fn flush_all(&self) -> Result<u64> {
        self.submit(&mut self.state.lock())?;
        Ok(self.submitted.load(Ordering::Acquire))
    }

    /// Submits a batch that the program has stopped adding to. Tells whether one may still be open.
    pub fn flush_if_due(&self) -> bool {
        let Some(mut state) = self.state.try_lock() else { return true };
        if state.open.is_some() && self.has_gathered(&state) {
            // The batch goes, or else the device has stopped, which the program hears of at its next call.
            self.submit(&mut state).ok();
            return false;
        }
        state.open.is_some()
    }

    pub fn is_known_finished(&self, batch: u64) -> bool {
        self.completed.load(Ordering::Acquire) >= batch
    }

    pub fn has_finished(&self, batch: u64) -> Result<bool> {
        if self.is_known_finished(batch) {
            return Ok(true);
        }
        self.device.check()?;
        let submitted = self.submitted.load(Ordering::Acquire);
        // SAFETY: the semaphore is alive.
        let query = |raw: &ash::Device| unsafe { raw.get_semaphore_counter_value(self.semaphore) };
        let reached = self.device.insist("vkGetSemaphoreCounterValue", query);
        let reached = reached.map_err(|error| self.device.give_up(error))?.min(submitted);
        self.completed.fetch_max(reached, Ordering::AcqRel);
        Ok(reached >= batch)
    }

    /// Sleeps until a submitted batch has finished.
    pub fn block_until(&self, batch: u64) -> Result<()> {
        let (semaphores, values) = ([self.semaphore], [batch]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore is alive.
        let wait =
            |raw: &ash::Device| match unsafe { raw.wait_semaphores(&info, BLOCKING_SLICE.as_nanos() as u64) }
            {
                Err(vk::Result::TIMEOUT) => Ok(false),
                other => other.map(|()| true),
            };
        while !self.is_known_finished(batch) {
            self.device.check()?;
            if self.device.insist("vkWaitSemaphores", wait).map_err(|error| self.device.give_up(error))? {
                self.completed.fetch_max(batch, Ordering::AcqRel);
            }
        }
        Ok(())
    }

    /// Waits for every batch that the device will take, until `deadline` at the latest.
    pub fn settle(&self, deadline: Instant) {
        let Some(mut state) = self.state.try_lock_until(deadline) else { return };
        self.submit(&mut state).ok();
        drop(state);
        let (semaphores, values) = ([self.semaphore], [self.submitted.load(Ordering::Acquire)]);
        // At exit, a layer that the program loaded may be gone already. An idle lane needn't find out.
        if self.is_known_finished(values[0]) {
            return;
        }
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        let timeout = deadline.saturating_duration_since(Instant::now());
        // SAFETY: the semaphore is alive.
        if unsafe { self.device.raw.wait_semaphores(&info, timeout.as_nanos() as u64) }.is_ok() {
            self.completed.fetch_max(values[0], Ordering::AcqRel);
        }
    }

    /// The pipelines of the batches that were not seen to finish, oldest first.
    pub fn unfinished_pipelines(&self) -> Vec<Arc<Pipeline>> {
        let state = self.state.lock();
        let unfinished = self.submitted.load(Ordering::Relaxed) - self.completed.load(Ordering::Acquire);
        let batches = state.in_flight.iter().skip(state.in_flight.len() - unfinished as usize);
        batches.flat_map(Batch::pipelines).collect()
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        // SAFETY: the scheduler has drained every lane, so no batch waits for the semaphore or signals it.
        unsafe { self.device.raw.destroy_semaphore(self.semaphore, None) }
    }
}
