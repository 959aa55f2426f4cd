//! Finds the driver, and gives each thread a context without being asked.

use std::cell::Cell;
use std::sync::OnceLock;

use cuda_types::*;
use parking_lot::Mutex;

use crate::error::{self, INSUFFICIENT_DRIVER};
use crate::exports::{Outcome, Result, ask};

const DRIVER: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// The driver's functions, for each meaning of the null stream.
pub struct Drivers {
    pub legacy: Driver,
    pub per_thread: Driver,
}

/// The primary contexts that have been retained, by device. They are never released.
static PRIMARIES: Mutex<Vec<(CUdevice, CUcontext)>> = Mutex::new(Vec::new());

thread_local! {
    /// The device to use when the thread has no context.
    pub static DEFAULT_DEVICE: Cell<CUdevice> = const { Cell::new(0) };
}

pub fn loaded() -> Result<&'static Drivers> {
    static DRIVERS: OnceLock<Option<Drivers>> = OnceLock::new();
    // SAFETY: the library of that name is a CUDA driver.
    let load = || match unsafe { Driver::load(DRIVER) } {
        Ok(legacy) => Some(Drivers { per_thread: legacy.with_per_thread_streams(), legacy }),
        Err(cause) => {
            error::tell(format_args!("error: {cause}; start the program with `vkcuda run`"));
            None
        }
    };
    DRIVERS.get_or_init(load).as_ref().ok_or(INSUFFICIENT_DRIVER)
}

pub unsafe fn initialised() -> Result<&'static Drivers> {
    static RESULT: OnceLock<CUresult> = OnceLock::new();
    let drivers = loaded()?;
    RESULT.get_or_init(|| drivers.legacy.cuInit(0)).check()?;
    Ok(drivers)
}

/// Keeps a context that the program made current through the driver. Otherwise it takes a primary one.
pub unsafe fn in_context() -> Result<&'static Drivers> {
    let drivers = initialised()?;
    let cuda = &drivers.legacy;
    let context = current(cuda)?;
    if context.is_null() || (!is_active(cuda, context) && primary_device(context).is_some()) {
        select(cuda, device(cuda)?)?;
    }
    Ok(drivers)
}

pub unsafe fn current(cuda: &Driver) -> Result<CUcontext> {
    ask(|context| cuda.cuCtxGetCurrent(context))
}

/// The thread's device. Finding it opens no context.
pub unsafe fn device(cuda: &Driver) -> Result<CUdevice> {
    let context = current(cuda)?;
    if context.is_null() {
        return Ok(DEFAULT_DEVICE.get());
    }
    primary_device(context).map_or_else(|| ask(|device| cuda.cuCtxGetDevice(device)), Ok)
}

pub unsafe fn select(cuda: &Driver, device: CUdevice) -> Result {
    cuda.cuCtxSetCurrent(primary(cuda, device)?).check()?;
    DEFAULT_DEVICE.set(device);
    Ok(())
}

/// The device's primary context, started again if it has been reset.
pub unsafe fn primary(cuda: &Driver, device: CUdevice) -> Result<CUcontext> {
    let mut primaries = PRIMARIES.lock();
    primaries.retain(|&(owner, context)| owner != device || is_active(cuda, context));
    if let Some(&(_, context)) = primaries.iter().find(|(owner, _)| *owner == device) {
        return Ok(context);
    }
    let context = ask(|context| cuda.cuDevicePrimaryCtxRetain(context, device))?;
    primaries.push((device, context));
    Ok(context)
}

fn primary_device(context: CUcontext) -> Option<CUdevice> {
    PRIMARIES.lock().iter().find(|(_, primary)| *primary == context).map(|&(device, _)| device)
}

/// A context that a kernel's fault has spoiled is still active.
unsafe fn is_active(cuda: &Driver, context: CUcontext) -> bool {
    let id = ask(|id| cuda.cuCtxGetId(context, id));
    !matches!(id, Err(CUDA_ERROR_CONTEXT_IS_DESTROYED | CUDA_ERROR_INVALID_CONTEXT))
}
