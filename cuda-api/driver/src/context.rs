//! A context: a set of streams and allocations that fail together.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use vk_backend::Patience;

use crate::check::Signatures;
use crate::device::Device;
use crate::gpu::Gpu;
use crate::memory::Allocation;
use crate::process::check_process;
use crate::services::Services;
use crate::stream::{self, Position, Streams};
use crate::system_calls::SystemCalls;
use crate::transfer::RowKernels;
use crate::{Error, ErrorKind, Result};

/// A number that no other context, stream or allocation of the process has.
pub(crate) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// A device's memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryInfo {
    pub free: u64,
    pub total: u64,
}

/// A handle to a context. Dropping the last one closes it.
#[derive(Clone)]
pub struct Context(Arc<Owner>);

struct Owner {
    core: Arc<Core>,
    streams: Arc<Streams>,
    row_kernels: RowKernels,
}

/// The part of a context that its work needs, and which doesn't keep it open.
pub(crate) struct Core {
    pub id: u64,
    pub gpu: Arc<Gpu>,
    pub system_calls: SystemCalls,
    pub signatures: Signatures,
    failure: OnceLock<Error>,
    services: OnceLock<Arc<Services>>,
    making_services: Mutex<()>,
    blocking_waits: AtomicBool,
    /// Zero until the program sets it.
    stack_bytes: AtomicU32,
    closing: AtomicBool,
}

impl Core {
    /// Fails once the context has.
    pub fn check(&self) -> Result<()> {
        check_process()?;
        match self.failure.get() {
            Some(error) => Err(error.clone()),
            None if self.gpu.vulkan.is_lost() => Err(self.fail(self.gpu.describe_loss())),
            None => Ok(()),
        }
    }

    /// Fails the context, unless it has failed already, and gives the error that it keeps.
    pub fn fail(&self, error: Error) -> Error {
        let first = || {
            if !matches!(error.kind(), ErrorKind::ContextDestroyed | ErrorKind::ShutDown) {
                log::error!("{error}");
            }
            error
        };
        self.failure.get_or_init(first).clone()
    }

    /// The outcome of a wait or a query, given what kernels may have reported meanwhile.
    pub fn conclude<T>(&self, waited: Result<T>) -> Result<T> {
        self.system_calls.flush();
        if self.failure.get().is_none()
            && let Some(services) = self.services.get()
            && let Some(fault) = self.signatures.explain(&self.gpu, &services.fault(&self.gpu))
        {
            self.fail(fault);
        }
        self.check().and(waited)
    }

    pub fn wait(&self, positions: &[Position]) -> Result<()> {
        check_process()?;
        let waited = positions.iter().try_for_each(|position| position.wait(self.patience()));
        self.gpu.retired.settle();
        self.conclude(waited)
    }

    pub fn patience(&self) -> Patience {
        if self.blocking_waits.load(Ordering::Relaxed) { Patience::Block } else { Patience::Spin }
    }

    pub fn stack_bytes(&self) -> Option<u32> {
        Some(self.stack_bytes.load(Ordering::Relaxed)).filter(|&bytes| bytes != 0)
    }

    pub fn is_closing(&self) -> bool {
        self.closing.load(Ordering::Relaxed)
    }

    pub fn services(&self) -> Result<&Arc<Services>> {
        if let Some(services) = self.services.get() {
            return Ok(services);
        }
        let _alone = self.making_services.lock();
        if self.services.get().is_none() {
            self.services.set(Services::new(&self.gpu)?).ok();
        }
        Ok(self.services.wait())
    }
}

impl Context {
    pub fn new(device: &'static Device) -> Result<Self> {
        let core = Arc::new(Core {
            id: unique_id(),
            gpu: device.open()?,
            system_calls: SystemCalls::default(),
            signatures: Signatures::default(),
            failure: OnceLock::new(),
            services: OnceLock::new(),
            making_services: Mutex::new(()),
            blocking_waits: false.into(),
            stack_bytes: 0.into(),
            closing: false.into(),
        });
        Ok(Self(Arc::new(Owner {
            streams: Arc::new(Streams::new(&core)),
            core,
            row_kernels: RowKernels::default(),
        })))
    }

    pub(crate) fn core(&self) -> &Arc<Core> {
        &self.0.core
    }

    pub(crate) fn gpu(&self) -> &Arc<Gpu> {
        &self.0.core.gpu
    }

    pub(crate) fn streams(&self) -> &Streams {
        &self.0.streams
    }

    pub(crate) fn row_kernels(&self) -> &RowKernels {
        &self.0.row_kernels
    }

    pub fn id(&self) -> u64 {
        self.core().id
    }

    pub fn device(&self) -> &'static Device {
        self.gpu().device
    }

    /// The sticky error, if a wait has met one.
    pub fn check(&self) -> Result<()> {
        self.core().check()
    }

    /// Sets how threads wait for this context's work.
    pub fn set_patience(&self, patience: Patience) {
        self.core().blocking_waits.store(patience == Patience::Block, Ordering::Relaxed);
    }

    /// Sets each thread's stack for later launches of kernels that recurse. Zero gives the default.
    pub fn set_stack_bytes(&self, bytes: u32) {
        self.core().stack_bytes.store(bytes, Ordering::Relaxed);
    }

    /// Waits for the work of every stream.
    pub fn synchronize(&self) -> Result<()> {
        check_process()?;
        self.core().wait(&self.streams().ends())
    }

    pub fn memory_info(&self) -> Result<MemoryInfo> {
        self.check()?;
        self.gpu().retired.collect();
        self.gpu().scheduler.collect()?;
        Ok(self.gpu().memory_info())
    }

    /// Waits for its work and frees its memory. Every later use, through any handle, is an error.
    pub fn close(&self) {
        self.0.close();
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Context {}

impl Owner {
    fn close(&self) {
        if check_process().is_err() {
            // Vulkan can't be called, so nothing may be dropped either.
            return std::mem::forget((self.core.clone(), self.streams.clone(), self.row_kernels.clone()));
        }
        if self.core.closing.swap(true, Ordering::Relaxed) {
            return;
        }
        let (core, streams) = (self.core.clone(), self.streams.clone());
        let finish = move || {
            // A wait fails only by losing the device, which then runs nothing more.
            streams.ends().iter().for_each(|end| _ = end.wait(Patience::Block));
            core.system_calls.flush();
            core.fail(Error::new(ErrorKind::ContextDestroyed, "the context has been destroyed"));
            streams.close();
            Allocation::release_all(core.id);
            core.gpu.retired.settle();
            core.gpu.scheduler.collect().ok();
        };
        if stream::on_worker_thread() {
            // It can't wait for its own stream. With no thread to be had, the memory stays allocated.
            std::thread::Builder::new().spawn(finish).ok();
        } else {
            finish();
        }
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.close();
    }
}
