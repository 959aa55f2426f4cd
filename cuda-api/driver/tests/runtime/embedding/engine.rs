//! A small engine: a Vulkan device of its own with one queue, which it shares.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use bytemuck::Pod;
use vkcuda::vulkan::ash::{self, vk};
use vkcuda::vulkan::{PhysicalDevice, Queue, QueueLock};
use vkcuda::{Context, Result};

/// Calls Vulkan, or hands vkcuda raw handles.
macro_rules! raw {
    ($call:expr) => {
        // SAFETY: each test uses the objects of its own engine, which destroys them last, and kernels stay within them.
        unsafe { $call }
    };
}

#[derive(Default)]
pub struct CountingLock {
    lock: Mutex<()>,
    pub uses: AtomicU64,
}

impl QueueLock for CountingLock {
    fn with_lock(&self, work: &mut dyn FnMut()) {
        self.uses.fetch_add(1, Ordering::Relaxed);
        self.lock.with_lock(work);
    }
}

pub struct Engine {
    pub device: ash::Device,
    pub lock: Arc<CountingLock>,
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    queue: vk::Queue,
    pool: vk::CommandPool,
    cleanups: Mutex<Vec<Cleanup>>,
    _entry: ash::Entry,
}

type Cleanup = Box<dyn FnOnce(&ash::Device)>;

/// A buffer that the host sees too.
#[derive(Clone, Copy)]
pub struct Mapped {
    pub raw: vk::Buffer,
    host: *mut u8,
}

impl Mapped {
    pub fn read<T: Pod>(self, count: usize) -> Vec<T> {
        raw!(std::slice::from_raw_parts(self.host.cast(), count)).to_vec()
    }
}

/// The first family can compute on every driver that the tests run on.
const FAMILY: u32 = 0;

impl Engine {
    pub fn new() -> (Self, Context) {
        let (engine, context) = Self::with(|gpu, info, adopt| adopt(raw!(gpu.amend(&info)).info()));
        (engine, context.unwrap())
    }

    /// `make` gets a plain `VkDeviceCreateInfo`, and what makes a device from one and adopts it.
    pub fn with(
        make: impl FnOnce(&PhysicalDevice, vk::DeviceCreateInfo, &mut dyn FnMut(&vk::DeviceCreateInfo)),
    ) -> (Self, Result<Context>) {
        let entry = raw!(ash::Entry::load()).unwrap();
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let instance = raw!(
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)
        )
        .unwrap();
        let mut devices = raw!(instance.enumerate_physical_devices()).unwrap().into_iter();
        let usable =
            |physical| Some((physical, raw!(PhysicalDevice::new(&entry, &instance, physical)).ok()?));
        let (physical, gpu) = devices.find_map(usable).expect("no device can run kernels");

        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(FAMILY).queue_priorities(&[1.0])];
        let (lock, mut made) = (Arc::<CountingLock>::default(), None);
        make(&gpu, vk::DeviceCreateInfo::default().queue_create_infos(&queues), &mut |info| {
            let device = raw!(instance.create_device(physical, info, None)).unwrap();
            let queue = raw!(device.get_device_queue(FAMILY, 0));
            let context = raw!(gpu.adopt(device.handle(), info, Queue::shared(FAMILY, queue, lock.clone())));
            made = Some((device, queue, context));
        });
        let (device, queue, context) = made.unwrap();
        let pool = raw!(device.create_command_pool(&Default::default(), None)).unwrap();
        (
            Self { device, lock, instance, physical, queue, pool, cleanups: Mutex::default(), _entry: entry },
            context,
        )
    }

    fn later(&self, cleanup: impl FnOnce(&ash::Device) + 'static) {
        self.cleanups.lock().unwrap().push(Box::new(cleanup));
    }

    fn memory(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> vk::DeviceMemory {
        let types = raw!(self.instance.get_physical_device_memory_properties(self.physical)).memory_types;
        let fits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 == 1 && types[index as usize].property_flags.contains(flags)
        };
        let mut addressed =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index((0..32).find(fits).unwrap())
            .push_next(&mut addressed);
        let memory = raw!(self.device.allocate_memory(&info, None)).unwrap();
        self.later(move |device| raw!(device.free_memory(memory, None)));
        memory
    }

    pub fn buffer<T: Pod>(&self, contents: &[T]) -> Mapped {
        use vk::{BufferUsageFlags as Usage, MemoryPropertyFlags as Flags};
        let usage = Usage::SHADER_DEVICE_ADDRESS | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size_of_val(contents) as u64).usage(usage);
        let buffer = raw!(self.device.create_buffer(&info, None)).unwrap();
        let memory = self.memory(
            raw!(self.device.get_buffer_memory_requirements(buffer)),
            Flags::HOST_VISIBLE | Flags::HOST_COHERENT,
        );
        self.later(move |device| raw!(device.destroy_buffer(buffer, None)));
        raw!(self.device.bind_buffer_memory(buffer, memory, 0)).unwrap();
        let host = raw!(self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())).unwrap();
        raw!(host.cast::<T>().copy_from(contents.as_ptr(), contents.len()));
        Mapped { raw: buffer, host: host.cast() }
    }

    /// An image of one word a texel that holds `texels`, and is then in `layout`.
    pub fn image(
        &self,
        info: &vk::ImageCreateInfo,
        texels: &[u32],
        layout: vk::ImageLayout,
    ) -> (vk::Image, vk::DeviceMemory) {
        let image = raw!(self.device.create_image(info, None)).unwrap();
        let memory = self.memory(raw!(self.device.get_image_memory_requirements(image)), Default::default());
        self.later(move |device| raw!(device.destroy_image(image, None)));
        raw!(self.device.bind_image_memory(image, memory, 0)).unwrap();
        let (staging, general) = (self.buffer(texels), vk::ImageLayout::GENERAL);
        self.run(|commands| {
            self.transition(commands, image, vk::ImageLayout::UNDEFINED, general);
            raw!(self.device.cmd_copy_buffer_to_image(
                commands,
                staging.raw,
                image,
                general,
                &[first_level(info)]
            ));
            self.transition(commands, image, general, layout);
        });
        (image, memory)
    }

    /// The first level of such an image, which stays in `layout`.
    pub fn texels(&self, image: vk::Image, info: &vk::ImageCreateInfo, layout: vk::ImageLayout) -> Vec<u32> {
        let count = (info.extent.width * info.extent.height) as usize;
        let (staging, general) = (self.buffer(&vec![0u32; count]), vk::ImageLayout::GENERAL);
        self.run(|commands| {
            self.transition(commands, image, layout, general);
            raw!(self.device.cmd_copy_image_to_buffer(
                commands,
                image,
                general,
                staging.raw,
                &[first_level(info)]
            ));
            self.transition(commands, image, general, layout);
        });
        staging.read(count)
    }

    pub fn timeline(&self) -> vk::Semaphore {
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        self.semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind))
    }

    pub fn semaphore(&self, info: &vk::SemaphoreCreateInfo) -> vk::Semaphore {
        let semaphore = raw!(self.device.create_semaphore(info, None)).unwrap();
        self.later(move |device| raw!(device.destroy_semaphore(semaphore, None)));
        semaphore
    }

    pub fn signal(&self, semaphore: vk::Semaphore, value: u64) {
        raw!(
            self.device
                .signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(semaphore).value(value))
        )
        .unwrap();
    }

    fn transition(
        &self,
        commands: vk::CommandBuffer,
        image: vk::Image,
        from: vk::ImageLayout,
        to: vk::ImageLayout,
    ) {
        let all =
            vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let barrier = vk::ImageMemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .image(image)
            .subresource_range(all.level_count(vk::REMAINING_MIP_LEVELS));
        let stages = vk::PipelineStageFlags::ALL_COMMANDS;
        raw!(self.device.cmd_pipeline_barrier(
            commands,
            stages,
            stages,
            Default::default(),
            &[],
            &[],
            &[barrier]
        ));
    }

    /// After all earlier commands, and before all later ones and the host.
    pub fn barrier(&self, commands: vk::CommandBuffer) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let later = Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ;
        let memory =
            [vk::MemoryBarrier::default().src_access_mask(Access::MEMORY_WRITE).dst_access_mask(later)];
        let all = Stage::ALL_COMMANDS;
        raw!(self.device.cmd_pipeline_barrier(
            commands,
            all,
            all | Stage::HOST,
            Default::default(),
            &memory,
            &[],
            &[]
        ));
    }

    /// A command buffer that starts and ends with a [`barrier`](Self::barrier).
    pub fn record(&self, record: impl FnOnce(vk::CommandBuffer)) -> vk::CommandBuffer {
        let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
        let commands = raw!(self.device.allocate_command_buffers(&info)).unwrap()[0];
        raw!(self.device.begin_command_buffer(commands, &Default::default())).unwrap();
        self.barrier(commands);
        record(commands);
        self.barrier(commands);
        raw!(self.device.end_command_buffer(commands)).unwrap();
        commands
    }

    pub fn submit(
        &self,
        commands: vk::CommandBuffer,
        wait: Option<(vk::Semaphore, u64)>,
        signal: Option<(vk::Semaphore, u64)>,
    ) {
        let [(wait, awaited), (signal, signalled)] = [wait, signal].map(Option::unzip);
        let stage = wait.map(|_| vk::PipelineStageFlags::ALL_COMMANDS);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(awaited.as_slice())
            .signal_semaphore_values(signalled.as_slice());
        let info = vk::SubmitInfo::default()
            .wait_semaphores(wait.as_slice())
            .wait_dst_stage_mask(stage.as_slice())
            .command_buffers(std::slice::from_ref(&commands))
            .signal_semaphores(signal.as_slice())
            .push_next(&mut values);
        let _held = self.lock.lock.lock();
        raw!(self.device.queue_submit(self.queue, &[info], vk::Fence::null())).unwrap();
    }

    pub fn finish(&self) {
        let _held = self.lock.lock.lock();
        raw!(self.device.queue_wait_idle(self.queue)).unwrap();
    }

    pub fn run(&self, record: impl FnOnce(vk::CommandBuffer)) {
        self.submit(self.record(record), None, None);
        self.finish();
    }

    /// Takes the device back, and destroys all that the engine made. Nothing of that may be gone already.
    pub fn end(self, context: Option<Context>) {
        context.into_iter().for_each(|context| context.release().unwrap());
        self.finish();
        self.cleanups.into_inner().unwrap().into_iter().rev().for_each(|cleanup| cleanup(&self.device));
        raw!(self.device.destroy_command_pool(self.pool, None));
        raw!(self.device.destroy_device(None));
        raw!(self.instance.destroy_instance(None));
    }
}

fn first_level(info: &vk::ImageCreateInfo) -> vk::BufferImageCopy {
    let level = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
    vk::BufferImageCopy::default().image_subresource(level).image_extent(info.extent)
}
