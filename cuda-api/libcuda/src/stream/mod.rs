//! Streams, and the default ones that the special handles name.

mod attributes;
mod values;

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::sync::Arc;

use cuda_types::*;
use parking_lot::Mutex;
use vkcuda::internal::{self as driver, Operation, StreamOptions, Transfer, check_process};

pub use self::attributes::*;
pub use self::cuStreamDestroy as cuStreamDestroy_v2;
pub use self::values::*;
use crate::argument::{Argument, Out, offer};
use crate::context::Context;
use crate::event::Event;
use crate::failure::{Failure, Result, invalid, require, valid};
use crate::graph::capture;
pub use crate::memory::cuStreamAttachMemAsync;
use crate::{device, exports, handles};

/// From the most urgent to the least.
pub const PRIORITIES: RangeInclusive<i32> = -5..=0;

pub struct Stream {
    pub handle: CUstream,
    pub context: Arc<Context>,
    pub inner: driver::Stream,
    hints: Mutex<Hints>,
}

/// A thread's default stream in each context where it has used one.
struct PerThread(Vec<(u64, CUstream)>);

impl Drop for PerThread {
    fn drop(&mut self) {
        if check_process().is_ok() {
            for &(_, stream) in &self.0 {
                handles::remove(stream.0);
                capture::forget_stream(stream);
            }
        }
    }
}

thread_local! {
    static PER_THREAD: RefCell<PerThread> = const { RefCell::new(PerThread(Vec::new())) };
}

impl Stream {
    pub fn adopt(handle: CUstream, context: &Arc<Context>, inner: driver::Stream) -> Arc<Self> {
        let hints = Mutex::new(Hints::new(inner.options().priority));
        let stream = Self { handle, context: context.clone(), inner, hints };
        handles::insert(handle.0, context.as_owner(), Arc::new(stream))
    }

    fn create(context: &Arc<Context>, options: StreamOptions) -> Result<Arc<Self>> {
        Ok(Self::adopt(CUstream(handles::reserve()), context, context.inner.create_stream(options)?))
    }

    pub fn find(handle: CUstream) -> Result<Arc<Self>> {
        match if handle.is_null() { exports::null_stream() } else { handle } {
            CU_STREAM_LEGACY => Self::created(Context::current()?.legacy_stream),
            CU_STREAM_PER_THREAD => Self::of_this_thread(&Context::current()?),
            _ => Self::created(handle),
        }
    }

    /// The stream of calls that take none.
    pub fn implicit() -> Result<Arc<Self>> {
        Self::find(CUstream::NULL)
    }

    fn created(handle: CUstream) -> Result<Arc<Self>> {
        Ok(handles::get(handle.0).ok_or(CUDA_ERROR_INVALID_HANDLE)?)
    }

    fn of_this_thread(context: &Arc<Context>) -> Result<Arc<Self>> {
        let found = PER_THREAD.try_with(|streams| {
            let streams = &mut streams.borrow_mut().0;
            if let Some(&(_, stream)) = streams.iter().find(|(owner, _)| *owner == context.inner.id()) {
                return Self::created(stream);
            }
            streams.retain(|&(_, stream)| Self::created(stream).is_ok());
            let stream = Self::create(context, StreamOptions::default())?;
            streams.push((context.inner.id(), stream.handle));
            Ok(stream)
        });
        // A thread that is ending has lost its stream. The legacy one follows that stream's work.
        found.unwrap_or_else(|_| Self::created(context.legacy_stream))
    }

    pub fn priority(&self) -> i32 {
        self.hints.lock().priority
    }

    pub fn is_legacy(&self) -> bool {
        self.handle == self.context.legacy_stream
    }

    /// All of a stream's work goes through this or [`copy`](Self::copy).
    pub fn enqueue(&self, operation: &Operation) -> Result {
        if capture::operation(self, operation)? {
            return Ok(());
        }
        // SAFETY: CUDA leaves it to the program to keep its work's memory valid and free of races.
        Ok(unsafe { self.inner.enqueue(operation) }?)
    }

    /// Is done with pageable memory when it returns.
    pub fn copy(&self, transfer: &Transfer) -> Result {
        if capture::copy(self, transfer)? {
            return Ok(());
        }
        // SAFETY: as in `enqueue`.
        Ok(unsafe { self.inner.copy(transfer) }?)
    }
}

impl Argument<CUstream> for Arc<Stream> {
    unsafe fn from_c(handle: CUstream) -> Result<Self> {
        Stream::find(handle)
    }
}

pub fn cuStreamCreate(out: Out<CUstream>, flags: u32) -> Result {
    cuStreamCreateWithPriority(out, flags, 0)
}

pub fn cuStreamCreateWithPriority(out: Out<CUstream>, flags: u32, priority: i32) -> Result {
    let context = Context::current()?;
    valid(flags <= CU_STREAM_NON_BLOCKING)?;
    let options =
        StreamOptions { non_blocking: flags == CU_STREAM_NON_BLOCKING, priority: clamped(priority) };
    out.set(Stream::create(&context, options)?.handle)
}

pub fn clamped(priority: i32) -> i32 {
    priority.clamp(*PRIORITIES.start(), *PRIORITIES.end())
}

pub fn cuStreamDestroy(handle: CUstream) -> Result {
    let stream = Stream::created(handle)?;
    stream.context.inner.check()?;
    handles::remove(stream.handle.0);
    capture::forget_stream(handle);
    Ok(())
}

pub fn cuStreamGetFlags(stream: Arc<Stream>, flags: Out<u32>) -> Result {
    capture::forbid_on(&stream)?;
    flags.set(if stream.inner.options().non_blocking { CU_STREAM_NON_BLOCKING } else { CU_STREAM_DEFAULT })
}

pub fn cuStreamGetId(stream: Arc<Stream>, id: Out<u64>) -> Result {
    capture::forbid_within(&stream)?;
    id.set(stream.inner.id())
}

pub fn cuStreamGetDevice(stream: Arc<Stream>, out: Out<CUdevice>) -> Result {
    capture::forbid_within(&stream)?;
    out.set(device::handle(stream.context.inner.device()))
}

pub fn cuStreamGetCtx(stream: Arc<Stream>, context: Out<CUcontext>) -> Result {
    context.set(stream.context.handle)
}

pub fn cuStreamGetCtx_v2(
    stream: Arc<Stream>,
    context: Option<Out<CUcontext>>,
    green: Option<Out<CUgreenCtx>>,
) -> Result {
    offer(context, stream.context.handle)?;
    offer(green, CUgreenCtx::NULL)
}

pub fn cuStreamQuery(stream: Arc<Stream>) -> Result {
    capture::forbid_on(&stream)?;
    capture::forbid_unless_relaxed()?;
    require(stream.inner.is_idle()?, CUDA_ERROR_NOT_READY)
}

pub fn cuStreamSynchronize(stream: Arc<Stream>) -> Result {
    capture::forbid_on(&stream)?;
    capture::forbid_unless_relaxed()?;
    Ok(stream.inner.synchronize()?)
}

pub fn cuStreamWaitEvent(stream: Arc<Stream>, event: Arc<Event>, flags: u32) -> Result {
    match flags {
        CU_EVENT_WAIT_DEFAULT if capture::wait(&stream, &event)? => Ok(()),
        CU_EVENT_WAIT_DEFAULT => stream.enqueue(&Operation::Wait(event.inner.clone())),
        CU_EVENT_WAIT_EXTERNAL => capture::wait_external(&stream, event),
        _ => invalid(),
    }
}

/// The callback is told the handle as the program gave it, and is called after a failure too.
pub unsafe fn cuStreamAddCallback(
    handle: CUstream,
    callback: CUstreamCallback,
    data: u64,
    flags: u32,
) -> Result {
    let (stream, callback) = (Stream::find(handle)?, callback.ok_or(CUDA_ERROR_INVALID_VALUE)?);
    valid(flags == 0)?;
    stream.enqueue(&Operation::HostFunction(Arc::new(move |status| {
        let status = status.map_or_else(|error| Failure::from(error).code, |()| CUDA_SUCCESS);
        // SAFETY: the program gave this function and this data for each other.
        unsafe { callback(handle, status, data as *mut c_void) }
    })))
}
