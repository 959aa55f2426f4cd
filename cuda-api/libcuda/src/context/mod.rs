//! Contexts: making, ending and waiting for them.

mod peer;
mod primary;
mod settings;
mod stack;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use cuda_types::*;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};
use vkcuda::internal::{self as driver, Device};

pub use self::cuCtxDestroy as cuCtxDestroy_v2;
pub use self::peer::*;
pub use self::primary::*;
pub use self::settings::*;
pub use self::stack::*;
use crate::argument::{Argument, Out, list};
use crate::event::Event;
use crate::failure::{Failure, Result, fail, require, unsupported, valid};
use crate::graph::capture;
use crate::stream::Stream;
use crate::{device, handles, memory};

/// What `cuCtxGetApiVersion` says of any context made since CUDA 3.2.
const API_VERSION: u32 = 3020;

/// The handle of each live context, by [`driver::Context::id`].
static HANDLES: Mutex<FxHashMap<u64, CUcontext>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

pub struct Context {
    pub handle: CUcontext,
    pub inner: driver::Context,
    pub legacy_stream: CUstream,
    settings: Mutex<Settings>,
    /// One for its creation, and one for each `cuCtxAttach`.
    attachments: AtomicU32,
}

handle_to!(CUcontext => Context, else CUDA_ERROR_INVALID_CONTEXT);

impl Context {
    fn open(handle: CUcontext, device: &'static Device, flags: u32) -> Result<Arc<Self>> {
        Ok(Self::register(handle, driver::Context::new(device)?, flags))
    }

    /// Gives a context a new handle, and makes it current.
    pub fn create(inner: driver::Context, flags: u32) -> Result<Arc<Self>> {
        let context = Self::register(CUcontext(handles::reserve_for_context()), inner, flags);
        stack::push(context.handle).map(|()| context)
    }

    fn register(handle: CUcontext, inner: driver::Context, flags: u32) -> Arc<Self> {
        let legacy_stream = CUstream(handles::reserve());
        let context =
            Self { handle, inner, legacy_stream, settings: Mutex::default(), attachments: 1.into() };
        context.set_flags(flags);
        let context = handles::insert(handle.0, None, Arc::new(context));
        Stream::adopt(legacy_stream, &context, context.inner.legacy_stream());
        HANDLES.lock().insert(context.inner.id(), handle);
        context
    }

    /// Waits for its work, and ends all that was made in it.
    fn close(&self) {
        capture::forget_context(self.handle);
        // Host functions that are still to run may use its handles.
        self.inner.close();
        HANDLES.lock().remove(&self.inner.id());
        handles::remove_with_owned(self.handle.0);
        memory::forget_context(self.inner.id());
    }

    pub fn handle_of(id: u64) -> Option<CUcontext> {
        HANDLES.lock().get(&id).copied()
    }

    /// What to give [`handles::create`] for an object that ends with this context.
    pub fn as_owner(&self) -> Option<usize> {
        Some(self.handle.0)
    }
}

/// A context argument for which null means the current one.
pub struct OrCurrent(Arc<Context>);

impl Argument<CUcontext> for OrCurrent {
    unsafe fn from_c(handle: CUcontext) -> Result<Self> {
        if handle.is_null() { Context::current() } else { Context::find(handle) }.map(Self)
    }
}

/// The argument that CUDA 13 added to two functions, as their `_v2`. Earlier bindings prefer any `_v2` symbol
/// that they find, and call it without: so what was never a context means the current one.
fn added_argument(handle: CUcontext) -> Result<Arc<Context>> {
    if handles::is_a_contexts(handle.0) { Context::find(handle) } else { Context::current() }
}

pub fn cuCtxCreate_v2(out: Out<CUcontext>, flags: u32, device: &'static Device) -> Result {
    check_flags(flags)?;
    out.set(Context::create(driver::Context::new(device)?, flags)?.handle)
}

pub unsafe fn cuCtxCreate_v3(
    out: Out<CUcontext>,
    affinities: *mut CUexecAffinityParam,
    count: i32,
    flags: u32,
    device: &'static Device,
) -> Result {
    valid(count >= 0)?;
    // SAFETY: the program gives its array's length.
    require(unsafe { list(affinities, count as usize) }?.is_empty(), CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY)?;
    cuCtxCreate_v2(out, flags, device)
}

pub unsafe fn cuCtxCreate_v4(
    out: Out<CUcontext>,
    parameters: *mut CUctxCreateParams,
    flags: u32,
    device: &'static Device,
) -> Result {
    // SAFETY: the parameters are null or valid, with the array that they point to.
    unsafe {
        let parameters = parameters.as_ref().copied().unwrap_or_default();
        if !parameters.cigParams.is_null() {
            return unsupported("contexts that share a graphics queue");
        }
        cuCtxCreate_v3(out, parameters.execAffinityParams, parameters.numExecAffinityParams, flags, device)
    }
}

pub fn cuCtxDestroy(handle: CUcontext) -> Result {
    valid(!handle.is_null())?;
    require(!primary::is_primary(handle), CUDA_ERROR_INVALID_CONTEXT)?;
    let device = Context::find(handle).inspect(|context| context.close())?.inner.device();
    if stack::top() == handle {
        stack::pop()?;
    }
    device.wait_for_release().map_err(|error| Failure::explained(CUDA_ERROR_ILLEGAL_STATE, error))
}

pub fn cuCtxAttach(out: Out<CUcontext>, flags: u32) -> Result {
    valid(flags == 0)?;
    let context = Context::current()?;
    context.attachments.fetch_add(1, Ordering::Relaxed);
    out.set(context.handle)
}

pub fn cuCtxDetach(context: Arc<Context>) -> Result {
    require(stack::top() == context.handle, CUDA_ERROR_INVALID_CONTEXT)?;
    let one_fewer = |count: u32| (count > 1).then(|| count - 1);
    match context.attachments.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_fewer) {
        Ok(_) => Ok(()),
        Err(_) => {
            let handle = context.handle;
            // An adopted device is not released while this holds its context.
            drop(context);
            cuCtxDestroy(handle)
        }
    }
}

pub fn cuCtxGetDevice(out: Out<CUdevice>) -> Result {
    cuCtxGetDevice_v2(out, CUcontext::NULL)
}

pub fn cuCtxGetDevice_v2(out: Out<CUdevice>, context: CUcontext) -> Result {
    out.set(device::handle(added_argument(context)?.inner.device()))
}

pub fn cuCtxGetId(OrCurrent(context): OrCurrent, id: Out<u64>) -> Result {
    id.set(context.inner.id())
}

pub fn cuCtxGetApiVersion(_: OrCurrent, version: Out<u32>) -> Result {
    version.set(API_VERSION)
}

pub fn cuCtxSynchronize() -> Result {
    cuCtxSynchronize_v2(CUcontext::NULL)
}

pub fn cuCtxSynchronize_v2(context: CUcontext) -> Result {
    let context = added_argument(context)?;
    capture::forbid_in(context.handle)?;
    Ok(context.inner.synchronize()?)
}

pub fn cuCtxGetExecAffinity(out: Out<CUexecAffinityParam>, kind: CUexecAffinityType) -> Result {
    let multiprocessors = Context::current()?.inner.device().multiprocessors();
    if kind != CU_EXEC_AFFINITY_TYPE_SM_COUNT {
        return fail(CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY);
    }
    let param = CUexecAffinityParam_param { smCount: CUexecAffinitySmCount { val: multiprocessors } };
    out.set(CUexecAffinityParam { r#type: kind, param })
}

pub fn cuCtxRecordEvent(OrCurrent(context): OrCurrent, event: Arc<Event>) -> Result {
    require(event.context == context.handle, CUDA_ERROR_INVALID_HANDLE)?;
    capture::forbid_in(context.handle)?;
    *event.captured.lock() = None;
    Ok(context.inner.record(&event.inner)?)
}

pub fn cuCtxWaitEvent(OrCurrent(context): OrCurrent, event: Arc<Event>) -> Result {
    capture::forbid_in(context.handle)?;
    capture::forbid_captured(&event)?;
    Ok(context.inner.wait(&event.inner)?)
}

/// No stream is a green context's.
pub fn cuStreamGetGreenCtx(_: Arc<Stream>, green: Out<CUgreenCtx>) -> Result {
    green.set(CUgreenCtx::NULL)
}
