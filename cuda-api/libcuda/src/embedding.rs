//! The functions of `cuda-api/include/vkcuda.h`, which has their contracts.

use std::cell::RefCell;
use std::ffi::CString;
use std::sync::Arc;

use cuda_types::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use vkcuda::internal::interop::{Adapter, DeviceInfo, EngineQueue, Held, ImageAccess, QueueLock, Semaphore};
use vkcuda::internal::{self as driver, Device};
use vkcuda::vulkan::ash::vk::{self, Handle};

use crate::argument::{Argument, Out, fill_text};
use crate::array::{Array, MipmappedArray};
use crate::context::Context;
use crate::failure::{Failure, Result, invalid, valid};
use crate::function::Function;
use crate::interop::ExternalSemaphore;
use crate::launch::Shape;
use crate::{exports, handles};

const SEMAPHORE_EARLY_WAITS: u32 = 1;

type Name = [c_char; vk::MAX_EXTENSION_NAME_SIZE];
type LockFunction = unsafe extern "system" fn(*mut c_void);

thread_local! {
    static LAST_MESSAGE: RefCell<CString> = RefCell::default();
}

#[repr(C)]
struct PhysicalDevice {
    loader: Option<vk::PFN_vkGetInstanceProcAddr>,
    instance: vk::Instance,
    raw: vk::PhysicalDevice,
}

#[repr(C)]
struct Queue {
    raw: vk::Queue,
    family: u32,
    lock: Option<LockFunction>,
    unlock: Option<LockFunction>,
    user_data: usize,
}

struct Callbacks {
    lock: LockFunction,
    unlock: LockFunction,
    user_data: usize,
}

impl QueueLock for Callbacks {
    fn with_lock(&self, work: &mut dyn FnMut()) {
        // SAFETY: the engine gave these functions and this data for each other.
        unsafe { (self.lock)(self.user_data as *mut c_void) };
        work();
        // SAFETY: as above.
        unsafe { (self.unlock)(self.user_data as *mut c_void) };
    }
}

/// What the launches in each of an engine's command buffers need. It goes with its context.
#[derive(Default)]
struct CommandBuffers(Mutex<FxHashMap<vk::CommandBuffer, Held>>);

impl CommandBuffers {
    /// No other handle is one past a context's.
    fn key(context: &Context) -> usize {
        context.handle.0 + 1
    }

    fn of(context: &Context) -> Result<Arc<Self>> {
        let not_adopted =
            || Failure::explained(CUDA_ERROR_INVALID_CONTEXT, "the context is not on an adopted device");
        handles::get(Self::key(context)).ok_or_else(not_adopted)
    }
}

/// Exports functions whose arguments are converted as those of CUDA's entry points are.
macro_rules! functions {
    ($($symbol:ident => $function:ident($($name:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $symbol($($name: $type),*) -> CUresult {
            exports::enter(stringify!($symbol), CU_STREAM_LEGACY, || {
                exports::start_logging();
                #[allow(unused_unsafe, reason = "some of the functions are safe")]
                // SAFETY: the program keeps the header's contract.
                let call = || unsafe { $function($(Argument::from_c($name)?),*) };
                keep_message(driver::check_process().map_err(Failure::from).and_then(|()| call()))
            })
        }
    )*};
}

functions! {
    vkcudaGetExtensions => extensions(gpu: *const PhysicalDevice, count: *mut u32, names: *mut Name);
    vkcudaGetRequiredFeatures => required_features(gpu: *const PhysicalDevice, count: *mut u32, names: *mut Name);
    vkcudaAmendDeviceInfo => amend(out: *mut *const c_void, gpu: *const PhysicalDevice, info: *const vk::DeviceCreateInfo);
    vkcudaFreeDeviceInfo => free_amended(info: *const c_void);
    vkcudaCtxAdopt => adopt(
        out: *mut CUcontext, gpu: *const PhysicalDevice, device: vk::Device, info: *const vk::DeviceCreateInfo,
        queue: *const Queue
    );
    vkcudaWrapBuffer => wrap_buffer(out: *mut CUdeviceptr, buffer: vk::Buffer, offset: u64, size: u64);
    vkcudaWrapImage => wrap_image(
        out: *mut CUmipmappedArray, image: vk::Image, info: *const vk::ImageCreateInfo, layout: vk::ImageLayout
    );
    vkcudaWrapLinearImage => wrap_linear_image(
        out: *mut CUmipmappedArray, image: vk::Image, info: *const vk::ImageCreateInfo, memory: vk::DeviceMemory,
        offset: u64
    );
    vkcudaWrapSemaphore => wrap_semaphore(out: *mut CUexternalSemaphore, semaphore: vk::Semaphore, flags: u32);
    vkcudaCmdLaunchKernel => record_launch(
        commands: vk::CommandBuffer, function: CUfunction, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32,
        block_y: u32, block_z: u32, shared_bytes: u32, parameters: *mut *mut c_void, extra: *mut *mut c_void
    );
    vkcudaCmdRelease => release_commands(commands: vk::CommandBuffer);
}

#[unsafe(no_mangle)]
extern "system" fn vkcudaGetLastMessage() -> *const c_char {
    LAST_MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

fn keep_message(result: Result) -> Result {
    result.inspect_err(|Failure { code, message }| {
        let text = message.as_ref().map_or_else(|| code.to_string(), |(_, text)| text.clone());
        LAST_MESSAGE.try_with(|last| last.replace(CString::new(text).unwrap_or_default())).ok();
    })
}

impl Argument<*const PhysicalDevice> for Arc<Adapter> {
    unsafe fn from_c(gpu: *const PhysicalDevice) -> Result<Self> {
        // SAFETY: the caller's promise.
        let Some(&PhysicalDevice { loader: Some(loader), instance, raw }) = (unsafe { gpu.as_ref() }) else {
            return invalid();
        };
        valid(!instance.is_null() && !raw.is_null())?;
        // SAFETY: the engine vouches for its handles.
        Ok(unsafe { Adapter::adopt(loader, instance, raw) }.map_err(vkcuda::Error::from)?)
    }
}

/// Lists names as Vulkan's enumerations do.
unsafe fn enumerate(all: &[impl AsRef<str>], count: *mut u32, names: *mut Name) -> Result {
    // SAFETY: the count is null or valid, and tells the room of an array that is not null.
    unsafe {
        let count = count.as_mut().ok_or(CUDA_ERROR_INVALID_VALUE)?;
        let room = std::mem::replace(count, all.len() as u32) as usize;
        if names.is_null() {
            return Ok(());
        }
        valid(room >= all.len())?;
        (0..).zip(all).try_for_each(|(index, name)| {
            fill_text(names.add(index).cast(), size_of::<Name>(), name.as_ref())
        })
    }
}

unsafe fn extensions(gpu: Arc<Adapter>, count: *mut u32, names: *mut Name) -> Result {
    let all: Vec<_> = gpu.wanted_extensions().into_iter().map(|name| name.to_string_lossy()).collect();
    // SAFETY: the contract is this function's.
    unsafe { enumerate(&all, count, names) }
}

unsafe fn required_features(gpu: Arc<Adapter>, count: *mut u32, names: *mut Name) -> Result {
    // SAFETY: the contract is this function's.
    unsafe { enumerate(&gpu.required_features(), count, names) }
}

unsafe fn amend(out: Out<*const c_void>, gpu: Arc<Adapter>, info: &vk::DeviceCreateInfo) -> Result {
    // SAFETY: the engine lets its feature structs be written.
    out.set(Box::into_raw(Box::new(unsafe { gpu.amend(info) })).cast())
}

unsafe fn free_amended(info: *const c_void) -> Result {
    if !info.is_null() {
        // SAFETY: it came from `amend`.
        drop(unsafe { Box::from_raw(info.cast::<DeviceInfo>().cast_mut()) });
    }
    Ok(())
}

unsafe fn adopt(
    out: Out<CUcontext>,
    gpu: Arc<Adapter>,
    device: vk::Device,
    info: &vk::DeviceCreateInfo,
    queue: &Queue,
) -> Result {
    let &Queue { raw, family, lock, unlock, user_data } = queue;
    valid(!device.is_null() && !raw.is_null() && lock.is_some() == unlock.is_some())?;
    crate::driver::cuInit(0)?;
    let Some(ordinal) = Device::all()?.iter().position(|known| known.identity().uuid == gpu.identity.uuid)
    else {
        let message = format!("{} is not among CUDA's devices (`vkcuda doctor` says why)", gpu.identity.name);
        return Err(Failure::explained(CUDA_ERROR_INVALID_DEVICE, message));
    };
    let lock = lock
        .zip(unlock)
        .map(|(lock, unlock)| Arc::new(Callbacks { lock, unlock, user_data }) as Arc<dyn QueueLock>);
    // SAFETY: the engine vouches for its handles.
    let inner =
        unsafe { driver::Context::adopt(&gpu, ordinal, device, info, EngineQueue { family, raw, lock }) }?;
    let context = Context::create(inner, 0)?;
    handles::insert(CommandBuffers::key(&context), context.as_owner(), Arc::new(CommandBuffers::default()));
    out.set(context.handle)
}

/// The current context, which must be adopted, if the engine's handle is not null.
fn context_for(handle: impl Handle) -> Result<Arc<Context>> {
    let context = Context::current()?;
    CommandBuffers::of(&context)?;
    valid(!handle.is_null()).map(|()| context)
}

unsafe fn wrap_buffer(out: Out<CUdeviceptr>, buffer: vk::Buffer, offset: u64, size: u64) -> Result {
    // SAFETY: the engine vouches for its buffer.
    out.set(unsafe { context_for(buffer)?.inner.wrap_buffer(buffer, offset, size) }?.pointer())
}

unsafe fn wrap_image(
    out: Out<CUmipmappedArray>,
    image: vk::Image,
    info: &vk::ImageCreateInfo,
    layout: vk::ImageLayout,
) -> Result {
    // SAFETY: the contract is this function's.
    unsafe { wrap(out, image, info, ImageAccess::Copied(layout)) }
}

unsafe fn wrap_linear_image(
    out: Out<CUmipmappedArray>,
    image: vk::Image,
    info: &vk::ImageCreateInfo,
    memory: vk::DeviceMemory,
    offset: u64,
) -> Result {
    valid(!memory.is_null())?;
    // SAFETY: the contract is this function's.
    unsafe { wrap(out, image, info, ImageAccess::InPlace(memory, offset)) }
}

unsafe fn wrap(
    out: Out<CUmipmappedArray>,
    image: vk::Image,
    info: &vk::ImageCreateInfo,
    access: ImageAccess,
) -> Result {
    let context = context_for(image)?;
    // SAFETY: the engine vouches for its image.
    let array = unsafe { context.inner.wrap_image(image, info, access) }?.array;
    out.set(MipmappedArray::create(&context, Array::describing(array)?))
}

unsafe fn wrap_semaphore(out: Out<CUexternalSemaphore>, semaphore: vk::Semaphore, flags: u32) -> Result {
    let context = context_for(semaphore)?;
    valid(flags & !SEMAPHORE_EARLY_WAITS == 0)?;
    // SAFETY: the engine vouches for its semaphore.
    let mut inner = unsafe { Semaphore::wrap(&context.inner, semaphore) }?;
    inner.early_waits = flags != 0;
    out.set(ExternalSemaphore::create(&context, inner))
}

unsafe fn record_launch(
    commands: vk::CommandBuffer,
    function: CUfunction,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    dynamic_shared_bytes: u32,
    parameters: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Result {
    let context = context_for(commands)?;
    let function = Function::find(function, || Ok(context.clone()))?;
    let shape =
        Shape { grid: [grid_x, grid_y, grid_z], block: [block_x, block_y, block_z], dynamic_shared_bytes };
    let buffers = CommandBuffers::of(&context)?;
    // SAFETY: the parameters are as for `cuLaunchKernel`.
    let launch = function.launch(shape, unsafe { function.parameters(parameters, extra) }?, false)?;
    // It is taken out meanwhile, since compiling must not hold up the threads that record other command buffers.
    let mut held = buffers.0.lock().remove(&commands).unwrap_or_default();
    // SAFETY: the engine vouches for its command buffer, and says when that is done with `held`.
    let recorded = unsafe { context.inner.record_launch(&launch, commands, &mut held) };
    buffers.0.lock().insert(commands, held);
    Ok(recorded?)
}

fn release_commands(commands: vk::CommandBuffer) -> Result {
    let _held = CommandBuffers::of(&*context_for(commands)?)?.0.lock().remove(&commands);
    Ok(())
}
