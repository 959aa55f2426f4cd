//! Events.

use std::sync::Arc;

use cuda_types::*;
use parking_lot::Mutex;
use vkcuda::internal::{self as driver, Operation, Patience};

pub use self::{cuEventDestroy as cuEventDestroy_v2, cuEventElapsedTime as cuEventElapsedTime_v2};
use crate::argument::Out;
use crate::context::Context;
use crate::failure::{Result, invalid, require, valid};
use crate::graph::capture;
use crate::handles;
use crate::stream::Stream;

pub struct Event {
    pub handle: CUevent,
    pub context: CUcontext,
    pub inner: driver::Event,
    /// Set if it was last recorded in a capture.
    pub captured: Mutex<Option<capture::Mark>>,
}

handle_to!(CUevent => Event, else CUDA_ERROR_INVALID_HANDLE);

impl Event {
    /// Fails once its context has.
    fn check(&self) -> Result {
        Ok(Context::find(self.context)?.inner.check()?)
    }
}

pub fn cuEventCreate(out: Out<CUevent>, flags: u32) -> Result {
    let context = Context::current()?;
    context.inner.check()?;
    let has = |flag| flags & flag != 0;
    valid(!has(!(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS)))?;
    valid(has(CU_EVENT_DISABLE_TIMING) || !has(CU_EVENT_INTERPROCESS))?;
    let patience = if has(CU_EVENT_BLOCKING_SYNC) { Patience::Block } else { Patience::Spin };
    let inner = driver::Event::new(!has(CU_EVENT_DISABLE_TIMING), patience);
    let event = |handle| Event {
        handle: CUevent(handle),
        context: context.handle,
        inner,
        captured: Mutex::default(),
    };
    out.set(handles::create(context.as_owner(), event).handle)
}

pub fn cuEventDestroy(event: Arc<Event>) -> Result {
    event.check()?;
    handles::remove(event.handle.0);
    Ok(())
}

pub fn cuEventRecord(event: Arc<Event>, stream: Arc<Stream>) -> Result {
    require(event.context == stream.context.handle, CUDA_ERROR_INVALID_HANDLE)?;
    if capture::record(&stream, &event)? {
        return Ok(());
    }
    stream.enqueue(&Operation::Record(event.inner.clone()))
}

pub fn cuEventRecordWithFlags(event: Arc<Event>, stream: Arc<Stream>, flags: u32) -> Result {
    match flags {
        CU_EVENT_RECORD_DEFAULT => cuEventRecord(event, stream),
        CU_EVENT_RECORD_EXTERNAL => capture::record_external(&stream, event),
        _ => invalid(),
    }
}

pub fn cuEventQuery(event: Arc<Event>) -> Result {
    capture::forbid_captured(&event)?;
    capture::forbid_unless_relaxed()?;
    event.check()?;
    require(event.inner.is_done()?, CUDA_ERROR_NOT_READY)
}

pub fn cuEventSynchronize(event: Arc<Event>) -> Result {
    capture::forbid_captured(&event)?;
    capture::forbid_unless_relaxed()?;
    event.check()?;
    Ok(event.inner.synchronize()?)
}

pub fn cuEventElapsedTime(milliseconds: Option<Out<f32>>, start: Arc<Event>, end: Arc<Event>) -> Result {
    let milliseconds = milliseconds.ok_or(CUDA_ERROR_INVALID_HANDLE)?;
    require(start.context == end.context, CUDA_ERROR_INVALID_HANDLE)?;
    capture::check_timeable(&start).and(capture::check_timeable(&end))?;
    milliseconds.set(end.inner.milliseconds_since(&start.inner)? as f32)
}
