//! The renderer's device, which vkcuda adopts, and short forms for what the renderer does with it.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use ash::{khr, vk};
use vkcuda::vulkan::{PhysicalDevice, Queue};

use crate::window::Window;

/// A semaphore, with a value if it is a timeline.
pub type Point = (vk::Semaphore, u64);

type Cleanup = Box<dyn FnOnce(&ash::Device)>;

pub const COLOUR: vk::ImageSubresourceLayers = vk::ImageSubresourceLayers {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    mip_level: 0,
    base_array_layer: 0,
    layer_count: 1,
};

pub struct Gpu {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub family: u32,
    /// vkcuda submits to it too, under the same lock.
    pub queue: Arc<Mutex<vk::Queue>>,
    cleanups: RefCell<Vec<Cleanup>>,
}

impl Gpu {
    pub fn new(window: Option<&Window>) -> Result<(Self, vkcuda::Context)> {
        let entry = vulkan!(ash::Entry::load())?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let for_window = window.map_or(Ok(&[][..]), Window::instance_extensions)?;
        let info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(for_window);
        let instance = vulkan!(entry.create_instance(&info, None))?;
        let (physical, family, cuda) = choose(&entry, &instance)?;

        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let extensions = Vec::from_iter(window.map(|_| khr::swapchain::NAME.as_ptr()));
        let mut features = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
        let ours = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);

        // SAFETY: `ours` is valid and its chain is writable. The device is made with the amended form, its queue is
        // only used under the lock, and `main` releases the context before it destroys the device.
        let (device, queue, context) = unsafe {
            let amended = cuda.amend(&ours);
            let device = instance.create_device(physical, amended.info(), None)?;
            let raw = device.get_device_queue(family, 0);
            let queue = Arc::new(Mutex::new(raw));
            let context =
                cuda.adopt(device.handle(), amended.info(), Queue::shared(family, raw, queue.clone()))?;
            (device, queue, context)
        };
        Ok((Self { entry, instance, physical, device, family, queue, cleanups: RefCell::default() }, context))
    }

    /// Has an object destroyed with the device.
    pub fn own<T: Copy + 'static>(
        &self,
        object: T,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> T {
        self.cleanups.borrow_mut().push(Box::new(move |device| vulkan!(destroy(device, object, None))));
        object
    }

    pub fn destroy(self) {
        self.cleanups.into_inner().into_iter().rev().for_each(|cleanup| cleanup(&self.device));
        vulkan!(self.device.destroy_device(None));
        vulkan!(self.instance.destroy_instance(None));
    }

    pub fn memory(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let types = vulkan!(self.instance.get_physical_device_memory_properties(self.physical)).memory_types;
        let fits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 == 1 && types[index as usize].property_flags.contains(flags)
        };
        // Kernels reach memory by its device address.
        let mut addressed =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index((0..32).find(fits).context("the device has no such memory")?)
            .push_next(&mut addressed);
        Ok(self.own(vulkan!(self.device.allocate_memory(&info, None))?, ash::Device::free_memory))
    }

    pub fn buffer(
        &self,
        bytes: usize,
        usage: vk::BufferUsageFlags,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<(vk::Buffer, vk::DeviceMemory)> {
        let info = vk::BufferCreateInfo::default().size(bytes as u64).usage(usage);
        let buffer = self.own(vulkan!(self.device.create_buffer(&info, None))?, ash::Device::destroy_buffer);
        let memory = self.memory(vulkan!(self.device.get_buffer_memory_requirements(buffer)), flags)?;
        vulkan!(self.device.bind_buffer_memory(buffer, memory, 0))?;
        Ok((buffer, memory))
    }

    pub fn semaphore(&self, kind: vk::SemaphoreType) -> Result<vk::Semaphore> {
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(kind);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        Ok(self.own(vulkan!(self.device.create_semaphore(&info, None))?, ash::Device::destroy_semaphore))
    }

    pub fn command_buffers(&self, count: usize) -> Result<Vec<vk::CommandBuffer>> {
        let info = vk::CommandPoolCreateInfo::default()
            .queue_family_index(self.family)
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        let pool = self
            .own(vulkan!(self.device.create_command_pool(&info, None))?, ash::Device::destroy_command_pool);
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(count as u32);
        Ok(vulkan!(self.device.allocate_command_buffers(&info))?)
    }

    pub fn begin(&self, commands: vk::CommandBuffer) -> Result<vk::CommandBuffer> {
        vulkan!(self.device.begin_command_buffer(commands, &Default::default()))?;
        Ok(commands)
    }

    /// Orders all that comes before with all that comes after, the host too. A real engine would name the stages.
    pub fn barrier(&self, commands: vk::CommandBuffer) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let later = Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ;
        let memory =
            [vk::MemoryBarrier::default().src_access_mask(Access::MEMORY_WRITE).dst_access_mask(later)];
        let all = Stage::ALL_COMMANDS;
        vulkan!(self.device.cmd_pipeline_barrier(
            commands,
            all,
            all | Stage::HOST,
            Default::default(),
            &memory,
            &[],
            &[]
        ));
    }

    pub fn transition(
        &self,
        commands: vk::CommandBuffer,
        image: vk::Image,
        from: vk::ImageLayout,
        to: vk::ImageLayout,
    ) {
        let barrier = vk::ImageMemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .image(image)
            .subresource_range(whole_image());
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        vulkan!(self.device.cmd_pipeline_barrier(
            commands,
            all,
            all,
            Default::default(),
            &[],
            &[],
            &[barrier]
        ));
    }

    pub fn submit(&self, commands: vk::CommandBuffer, waits: &[Point], signals: &[Point]) -> Result<()> {
        vulkan!(self.device.end_command_buffer(commands))?;
        let [(waits, awaited), (signals, signalled)]: [(Vec<_>, Vec<_>); 2] =
            [waits, signals].map(|points| points.iter().copied().unzip());
        let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; waits.len()];
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&awaited)
            .signal_semaphore_values(&signalled);
        let info = vk::SubmitInfo::default()
            .wait_semaphores(&waits)
            .wait_dst_stage_mask(&stages)
            .command_buffers(std::slice::from_ref(&commands))
            .signal_semaphores(&signals)
            .push_next(&mut values);
        Ok(vulkan!(self.device.queue_submit(*self.queue.lock().unwrap(), &[info], vk::Fence::null()))?)
    }

    pub fn wait(&self, (semaphore, value): Point) -> Result<()> {
        let (semaphores, values) = ([semaphore], [value]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        Ok(vulkan!(self.device.wait_semaphores(&info, u64::MAX))?)
    }

    pub fn finish(&self) -> Result<()> {
        Ok(vulkan!(self.device.queue_wait_idle(*self.queue.lock().unwrap()))?)
    }
}

pub fn whole_image() -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .level_count(1)
        .layer_count(1)
}

/// The first device that can both draw and run kernels, GPUs before the CPU.
fn choose(entry: &ash::Entry, instance: &ash::Instance) -> Result<(vk::PhysicalDevice, u32, PhysicalDevice)> {
    let properties = |physical| vulkan!(instance.get_physical_device_properties(physical));
    let mut devices = vulkan!(instance.enumerate_physical_devices())?;
    devices.sort_by_key(|&physical| properties(physical).device_type == vk::PhysicalDeviceType::CPU);
    let usable = |physical| {
        // SAFETY: the three belong together, and the instance is destroyed last.
        let cuda = unsafe { PhysicalDevice::new(entry, instance, physical) }
            .inspect_err(|why| eprintln!("{why}"))
            .ok()?;
        let families = vulkan!(instance.get_physical_device_queue_family_properties(physical));
        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(both))?;
        (properties(physical).api_version >= vk::API_VERSION_1_3).then_some((physical, family as u32, cuda))
    };
    devices.into_iter().find_map(usable).context("no device of Vulkan 1.3 can both draw and run kernels")
}
