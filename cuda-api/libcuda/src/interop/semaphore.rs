//! Importing semaphores, and waiting for them and signalling them from streams.

use std::sync::Arc;

use cuda_types::*;
use vkcuda::internal::interop::Semaphore;

use super::platform;
use crate::argument::{Out, list};
use crate::context::Context;
use crate::failure::{Result, valid};
use crate::graph::capture;
use crate::handles;
use crate::stream::Stream;

pub struct ExternalSemaphore {
    handle: CUexternalSemaphore,
    inner: Semaphore,
}

handle_to!(CUexternalSemaphore => ExternalSemaphore, else CUDA_ERROR_INVALID_VALUE);

impl ExternalSemaphore {
    pub fn create(context: &Context, inner: Semaphore) -> CUexternalSemaphore {
        handles::create(context.as_owner(), |handle| Self { handle: CUexternalSemaphore(handle), inner })
            .handle
    }
}

pub unsafe fn cuImportExternalSemaphore(
    out: Out<CUexternalSemaphore>,
    description: &CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC,
) -> Result {
    let context = Context::current()?;
    valid(description.flags == 0 && description.reserved == [0; 16])?;
    // SAFETY: the program vouches for the handle.
    let inner = unsafe {
        platform::import_semaphore(description, |handle, kind, semaphore| {
            Semaphore::import(&context.inner, handle, kind, semaphore)
        })
    }?;
    out.set(ExternalSemaphore::create(&context, inner))
}

/// Checks a whole call, so that it does all or nothing, and gives each semaphore with its value.
///
/// # Safety
/// Both arrays have `count` elements.
unsafe fn points<P>(
    semaphores: *const CUexternalSemaphore,
    parameters: *const P,
    count: u32,
    stream: &Stream,
    fields: impl Fn(&P) -> (u64, u32, [u32; 16]),
) -> Result<Vec<(Arc<ExternalSemaphore>, u64)>> {
    // SAFETY: the caller's promise.
    let (semaphores, parameters) =
        unsafe { (list(semaphores, count as usize)?, list(parameters, count as usize)?) };
    valid(count > 0)?;
    capture::forbid_on(stream)?;
    let point = |(&semaphore, parameters)| {
        let (value, flags, reserved) = fields(parameters);
        valid(flags == 0 && reserved == [0; 16])?;
        Ok((ExternalSemaphore::find(semaphore)?, value))
    };
    semaphores.iter().zip(parameters).map(point).collect()
}

pub unsafe fn cuSignalExternalSemaphoresAsync(
    semaphores: *const CUexternalSemaphore,
    parameters: *const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS,
    count: u32,
    stream: Arc<Stream>,
) -> Result {
    // SAFETY: the program gives its arrays' length.
    let points = unsafe {
        points(semaphores, parameters, count, &stream, |it| (it.params.fence.value, it.flags, it.reserved))
    }?;
    Ok(points.iter().try_for_each(|(semaphore, value)| stream.inner.signal(&semaphore.inner, *value))?)
}

pub unsafe fn cuWaitExternalSemaphoresAsync(
    semaphores: *const CUexternalSemaphore,
    parameters: *const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS,
    count: u32,
    stream: Arc<Stream>,
) -> Result {
    // SAFETY: the program gives its arrays' length.
    let points = unsafe {
        points(semaphores, parameters, count, &stream, |it| (it.params.fence.value, it.flags, it.reserved))
    }?;
    Ok(points.iter().try_for_each(|(semaphore, value)| stream.inner.wait_for(&semaphore.inner, *value))?)
}

pub fn cuDestroyExternalSemaphore(semaphore: Arc<ExternalSemaphore>) -> Result {
    handles::remove(semaphore.handle.0);
    Ok(())
}
