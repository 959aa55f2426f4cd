//! Events: marks in a stream that other streams and the host can wait for, and time.

use std::sync::Arc;

use parking_lot::Mutex;
use vk_backend::{Patience, Timestamp};

use crate::context::Core;
use crate::stream::{Position, StallsSoFar};
use crate::{Error, ErrorKind, Result};

/// A handle to an event. One that was never recorded counts as done.
#[derive(Clone)]
pub struct Event(Arc<Shared>);

struct Shared {
    timing: bool,
    patience: Patience,
    latest: Mutex<Option<Mark>>,
}

/// One recording of an event.
#[derive(Clone)]
pub(crate) struct Mark {
    pub core: Arc<Core>,
    pub position: Position,
    pub timestamp: Option<Arc<Timestamp>>,
    pub stalls: Option<StallsSoFar>,
}

impl Event {
    /// With `timing`, each recording reads the device's clock.
    pub fn new(timing: bool, patience: Patience) -> Self {
        Self(Arc::new(Shared { timing, patience, latest: Mutex::new(None) }))
    }

    pub fn has_timing(&self) -> bool {
        self.0.timing
    }

    pub fn is_recorded(&self) -> bool {
        self.0.latest.lock().is_some()
    }

    pub(crate) fn set(&self, mark: Mark) {
        let _previous = self.0.latest.lock().replace(mark);
    }

    pub(crate) fn latest(&self) -> Option<Mark> {
        self.0.latest.lock().clone()
    }

    /// Whether the work before its latest recording has finished.
    pub fn is_done(&self) -> Result<bool> {
        self.latest().map_or(Ok(true), |mark| mark.is_done())
    }

    pub fn synchronize(&self) -> Result<()> {
        let Some(Mark { core, position, .. }) = self.latest() else { return Ok(()) };
        match self.0.patience {
            Patience::Spin => core.wait(&[position]),
            Patience::Block => core.conclude(position.wait(Patience::Block)),
        }
    }

    /// Milliseconds on the device's clock from `start` to this, less their stream's waits for compilation.
    pub fn milliseconds_since(&self, start: &Self) -> Result<f64> {
        let unusable = |why: &str| Error::new(ErrorKind::InvalidHandle, why);
        let (Some(start), Some(end)) = (start.latest(), self.latest()) else {
            return Err(unusable("an event has not been recorded"));
        };
        let (Some(from), Some(to)) = (&start.timestamp, &end.timestamp) else {
            return Err(unusable("an event has no timing"));
        };
        if !Arc::ptr_eq(&start.core.gpu, &end.core.gpu) {
            return Err(unusable("the events were recorded on different devices"));
        }
        let elapsed = if start.is_done()? && end.is_done()? { to.since(from)? } else { None };
        let elapsed = elapsed.ok_or_else(|| Error::new(ErrorKind::NotReady, "an event is not done"))?;
        let stalled =
            end.stalls.zip(start.stalls).map_or(Ok(0.0), |(to, from)| to.nanoseconds_since(&from))?;
        Ok((elapsed - stalled) / 1e6)
    }
}

impl Mark {
    fn is_done(&self) -> Result<bool> {
        match self.position.is_reached() {
            Ok(false) => self.core.check().map(|()| false),
            other => self.core.conclude(other),
        }
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
