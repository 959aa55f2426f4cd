//! A stream's work on other people's semaphores and images.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use vk_backend::{Direction, Frontier};

use super::Stream;
use super::queue::{Queue, Work};
use crate::interop::Semaphore;
use crate::transfer::Transfer;
use crate::{Error, ErrorKind, Result};

/// How often a held stream looks up from the semaphore that it waits for.
const WAITING_SLICE: Duration = Duration::from_millis(1);

impl Stream {
    /// Makes later work wait for a semaphore. Doesn't wait itself.
    ///
    /// A lane must not be given a wait whose signal may not have been submitted: the signal could need that lane.
    /// So such a wait holds the stream until the value is there.
    pub fn wait_for(&self, semaphore: &Semaphore, value: u64) -> Result<()> {
        let raw = self.own(semaphore)?;
        let holds = semaphore.early_waits && !raw.reaches(value, Duration::ZERO)?;
        let wait = Box::new(move |queue: &Queue, frontier: &mut Frontier| {
            let core = &queue.core;
            while holds
                && queue.hurrying.load(Ordering::Acquire) == 0
                && !raw.reaches(value, WAITING_SLICE)?
            {
                if core.is_closing() {
                    return Err(Error::new(
                        ErrorKind::ContextDestroyed,
                        "the context was destroyed during a wait",
                    ));
                }
                core.check()?;
            }
            // The device waits even for a value that is there, since that is what makes the other side's writes visible.
            Ok(core.gpu.scheduler.wait_for(queue.workspace.lane, frontier, &raw, value)?)
        });
        self.push(if holds { Work::Host(wait) } else { Work::Commands(wait) })
    }

    /// Signals a semaphore after the work so far. Unless its waits may be early, the signal has been submitted
    /// when this returns, which takes as long as the stream is held.
    pub fn signal(&self, semaphore: &Semaphore, value: u64) -> Result<()> {
        let raw = self.own(semaphore)?;
        self.push(Work::Commands(Box::new(move |queue, frontier| {
            Ok(queue.core.gpu.scheduler.signal(queue.workspace.lane, frontier, &raw, value)?)
        })))?;
        let queue = &self.member.queue;
        let end = queue.lock().position();
        if semaphore.early_waits || end.is_recorded() {
            return Ok(());
        }
        // Vulkan demands that what such a signal depends on has been submitted, so the device can do the waiting.
        queue.hurrying.fetch_add(1, Ordering::Release);
        let submitted = end.resolve().map(drop);
        queue.hurrying.fetch_sub(1, Ordering::Release);
        submitted.and(self.context.check())
    }

    fn own(&self, semaphore: &Semaphore) -> Result<Arc<vk_backend::Semaphore>> {
        self.context.check()?;
        match Arc::ptr_eq(semaphore.raw.device(), &self.context.gpu().vulkan) {
            true => Ok(semaphore.raw.clone()),
            false => Err(Error::new(
                ErrorKind::InvalidHandle,
                "the semaphore and the stream are of different devices",
            )),
        }
    }

    /// Does a copy, between those that keep any mirror at its ends equal to its image.
    pub(super) fn mirrored(&self, transfer: &Transfer, copy: impl FnOnce() -> Result<()>) -> Result<()> {
        let touches = self.context.gpu().mirrors.of_copy(transfer).checked()?;
        if touches.is_empty() {
            return copy();
        }
        let reflect = |direction| {
            let touches = touches.clone();
            self.push(Work::Commands(Box::new(move |queue, frontier| {
                touches.record(direction, &queue.core.gpu, queue.workspace.lane, frontier)
            })))
        };
        reflect(Direction::FromImage)?;
        copy()?;
        reflect(Direction::ToImage)
    }
}
