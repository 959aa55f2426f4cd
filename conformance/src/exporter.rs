//! A Vulkan device on the same GPU as CUDA's, which exports memory and semaphores as a renderer would.

use std::cell::RefCell;
use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::OnceLock;

use ash::{khr, vk};
use bytemuck::Pod;
use cuda_types::*;

use crate::Succeed;

const MEMORY_FD: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;
const SEMAPHORE_FD: vk::ExternalSemaphoreHandleTypeFlags = vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;
const STAGING_BYTES: u64 = 1 << 20;
const PATIENCE_NANOSECONDS: u64 = 8_000_000_000;

/// Calls Vulkan, which must succeed.
macro_rules! vulkan {
    ($call:expr) => {
        // SAFETY: the objects are the exporter's own, are never destroyed, and are used by one thread at a time.
        unsafe { $call }.expect(stringify!($call))
    };
}

/// It and all that it makes last until the process ends.
pub struct Exporter {
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    device: ash::Device,
    queue: vk::Queue,
    family: u32,
    _entry: ash::Entry,
}

/// One allocation.
#[derive(Clone, Copy)]
pub struct Memory {
    raw: vk::DeviceMemory,
    pub size: u64,
    dedicated: bool,
}

#[derive(Clone, Copy)]
pub struct Buffer {
    pub raw: vk::Buffer,
    pub memory: Memory,
}

/// Of four bytes a texel, optimally tiled, and in the general layout between uses.
#[derive(Clone, Copy)]
pub struct Image {
    raw: vk::Image,
    pub memory: Memory,
    pub size: [u32; 2],
}

/// A semaphore, and the value to wait for or to signal if it is a timeline.
pub type Point = (vk::Semaphore, u64);

impl Exporter {
    /// On the device whose UUID is that of CUDA's first.
    pub fn of(cuda: &Driver) -> &'static Self {
        static EXPORTER: OnceLock<Exporter> = OnceLock::new();
        let mut uuid = CUuuid::default();
        // SAFETY: the pointer is to a local.
        unsafe { cuda.cuDeviceGetUuid_v2(&mut uuid, 0) }.succeed();
        EXPORTER.get_or_init(|| Self::new(uuid.bytes.map(|byte| byte as u8)))
    }

    fn new(uuid: [u8; 16]) -> Self {
        let entry = vulkan!(ash::Entry::load());
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = vulkan!(entry.create_instance(&info, None));
        let is_cudas = |&physical: &vk::PhysicalDevice| {
            let mut identity = vk::PhysicalDeviceIDProperties::default();
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut identity);
            // SAFETY: the device is the instance's.
            unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
            identity.device_uuid == uuid
        };
        let physical = vulkan!(instance.enumerate_physical_devices()).into_iter().find(is_cudas);
        let physical = physical.expect("no Vulkan device has the UUID of CUDA's");
        // SAFETY: the device is the instance's.
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let computes =
            |family: &vk::QueueFamilyProperties| family.queue_flags.contains(vk::QueueFlags::COMPUTE);
        let family = families.iter().position(computes).expect("the device computes") as u32;

        let offered = vulkan!(instance.enumerate_device_extension_properties(physical));
        let extensions: Vec<_> = [khr::external_memory_fd::NAME, khr::external_semaphore_fd::NAME]
            .into_iter()
            .filter(|&name| offered.iter().any(|one| one.extension_name_as_c_str() == Ok(name)))
            .map(|name| name.as_ptr())
            .collect();
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let mut features = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        let device = vulkan!(instance.create_device(physical, &info, None));
        // SAFETY: the device was made with this queue.
        let queue = unsafe { device.get_device_queue(family, 0) };
        Self { instance, physical, device, queue, family, _entry: entry }
    }

    /// `domain:bus:device.function`, if Vulkan tells.
    pub fn pci_address(&self) -> Option<String> {
        let offered = vulkan!(self.instance.enumerate_device_extension_properties(self.physical));
        offered.iter().find(|one| one.extension_name_as_c_str() == Ok(ash::ext::pci_bus_info::NAME))?;
        let mut pci = vk::PhysicalDevicePCIBusInfoPropertiesEXT::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut pci);
        // SAFETY: the device has the extension.
        unsafe { self.instance.get_physical_device_properties2(self.physical, &mut properties) };
        Some(format!(
            "{:04X}:{:02X}:{:02X}.{:X}",
            pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function
        ))
    }

    fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
        mut dedicated: Option<vk::MemoryDedicatedAllocateInfo>,
    ) -> Memory {
        // SAFETY: the device is the instance's.
        let memory = unsafe { self.instance.get_physical_device_memory_properties(self.physical) };
        let fits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 == 1
                && memory.memory_types[index as usize].property_flags.contains(flags)
        };
        let index = (0..memory.memory_type_count).find(fits).expect("the device has such memory");
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(MEMORY_FD);
        let mut info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        info = info.push_next(&mut export);
        let is_dedicated = dedicated.is_some();
        if let Some(dedicated) = &mut dedicated {
            info = info.push_next(dedicated);
        }
        Memory {
            raw: vulkan!(self.device.allocate_memory(&info, None)),
            size: needs.size,
            dedicated: is_dedicated,
        }
    }

    fn buffer_in(&self, size: u64, flags: vk::MemoryPropertyFlags, dedicated: bool) -> Buffer {
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(MEMORY_FD);
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size).usage(usage).push_next(&mut external);
        let raw = vulkan!(self.device.create_buffer(&info, None));
        // SAFETY: the buffer is alive.
        let needs = unsafe { self.device.get_buffer_memory_requirements(raw) };
        let dedicated = dedicated.then(|| vk::MemoryDedicatedAllocateInfo::default().buffer(raw));
        let memory = self.allocate(needs, flags, dedicated);
        vulkan!(self.device.bind_buffer_memory(raw, memory.raw, 0));
        Buffer { raw, memory }
    }

    pub fn buffer(&self, size: u64, dedicated: bool) -> Buffer {
        self.buffer_in(size, vk::MemoryPropertyFlags::DEVICE_LOCAL, dedicated)
    }

    pub fn host_buffer(&self, size: u64) -> Buffer {
        self.buffer_in(
            size,
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT,
            false,
        )
    }

    pub fn image(&self, [width, height]: [u32; 2], levels: u32, dedicated: bool) -> Image {
        use vk::ImageUsageFlags as Usage;
        let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(MEMORY_FD);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(vk::Format::R8G8B8A8_UNORM)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::SAMPLED | Usage::STORAGE)
            .push_next(&mut external);
        let raw = vulkan!(self.device.create_image(&info, None));
        // SAFETY: the image is alive.
        let needs = unsafe { self.device.get_image_memory_requirements(raw) };
        let dedicated = dedicated.then(|| vk::MemoryDedicatedAllocateInfo::default().image(raw));
        let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL, dedicated);
        vulkan!(self.device.bind_image_memory(raw, memory.raw, 0));
        let whole = vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        let general = vk::ImageMemoryBarrier::default()
            .image(raw)
            .new_layout(vk::ImageLayout::GENERAL)
            .subresource_range(whole.level_count(levels).layer_count(1));
        self.submit(&[], &[], |device, commands| {
            let all = vk::PipelineStageFlags::ALL_COMMANDS;
            // SAFETY: the command buffer is recording.
            unsafe {
                device.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[general])
            }
        });
        self.finish();
        Image { raw, memory, size: [width, height] }
    }

    pub fn export_memory(&self, memory: Memory) -> OwnedFd {
        let extension = khr::external_memory_fd::Device::new(&self.instance, &self.device);
        let info = vk::MemoryGetFdInfoKHR::default().memory(memory.raw).handle_type(MEMORY_FD);
        vulkan!(extension.get_memory_fd(&info).map(|fd| OwnedFd::from_raw_fd(fd)))
    }

    pub fn semaphore(&self, kind: vk::SemaphoreType) -> (vk::Semaphore, OwnedFd) {
        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(SEMAPHORE_FD);
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(kind);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut export).push_next(&mut kind);
        let raw = vulkan!(self.device.create_semaphore(&info, None));
        let extension = khr::external_semaphore_fd::Device::new(&self.instance, &self.device);
        let info = vk::SemaphoreGetFdInfoKHR::default().semaphore(raw).handle_type(SEMAPHORE_FD);
        (raw, vulkan!(extension.get_semaphore_fd(&info).map(|fd| OwnedFd::from_raw_fd(fd))))
    }

    pub fn signal(&self, (semaphore, value): Point) {
        vulkan!(
            self.device
                .signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(semaphore).value(value))
        );
    }

    pub fn value(&self, semaphore: vk::Semaphore) -> u64 {
        vulkan!(self.device.get_semaphore_counter_value(semaphore))
    }

    /// Whether a timeline gets there in good time.
    pub fn reaches(&self, (semaphore, value): Point) -> bool {
        let (semaphores, values) = ([semaphore], [value]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore is alive.
        unsafe { self.device.wait_semaphores(&info, PATIENCE_NANOSECONDS) }.is_ok()
    }

    /// Submits commands, with a barrier on either side. Doesn't wait for them.
    fn submit(
        &self,
        waits: &[Point],
        signals: &[Point],
        record: impl FnOnce(&ash::Device, vk::CommandBuffer),
    ) {
        let device = &self.device;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
        let pool = vulkan!(device.create_command_pool(&info, None));
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = vulkan!(device.allocate_command_buffers(&info));
        let (all, any) = (
            vk::PipelineStageFlags::ALL_COMMANDS,
            vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE,
        );
        let memory = [vk::MemoryBarrier::default()
            .src_access_mask(any)
            .dst_access_mask(any | vk::AccessFlags::HOST_READ)];
        let later = all | vk::PipelineStageFlags::HOST;
        // SAFETY: the command buffer is recording.
        let barrier = || unsafe {
            device.cmd_pipeline_barrier(commands[0], all, later, Default::default(), &memory, &[], &[])
        };
        vulkan!(device.begin_command_buffer(commands[0], &Default::default()));
        barrier();
        record(device, commands[0]);
        barrier();
        vulkan!(device.end_command_buffer(commands[0]));

        let [(waits, awaited), (signals, signalled)]: [(Vec<_>, Vec<_>); 2] =
            [waits, signals].map(|points| points.iter().copied().unzip());
        let stages = vec![all; waits.len()];
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&awaited)
            .signal_semaphore_values(&signalled);
        let info = vk::SubmitInfo::default()
            .wait_semaphores(&waits)
            .wait_dst_stage_mask(&stages)
            .command_buffers(&commands)
            .signal_semaphores(&signals)
            .push_next(&mut values);
        vulkan!(device.queue_submit(self.queue, &[info], vk::Fence::null()));
    }

    /// Waits for all that has been submitted.
    pub fn finish(&self) {
        vulkan!(self.device.queue_wait_idle(self.queue));
    }

    /// This thread's mapped buffer, which uploads and downloads pass through.
    fn staging<T>(&self, count: usize) -> (vk::Buffer, *mut T) {
        thread_local! {
            static STAGING: RefCell<Option<(vk::Buffer, *mut u8)>> = const { RefCell::new(None) };
        }
        assert!(count * size_of::<T>() <= STAGING_BYTES as usize);
        let make = || {
            let Buffer { raw, memory } = self.host_buffer(STAGING_BYTES);
            (raw, vulkan!(self.device.map_memory(memory.raw, 0, vk::WHOLE_SIZE, Default::default())).cast())
        };
        let (buffer, mapped) = STAGING.with_borrow_mut(|staging| *staging.get_or_insert_with(make));
        (buffer, mapped.cast())
    }

    fn upload<T: Pod>(&self, values: &[T], copy: impl FnOnce(&ash::Device, vk::CommandBuffer, vk::Buffer)) {
        let (staging, mapped) = self.staging::<T>(values.len());
        // SAFETY: the mapping has room, and the device is not using it.
        unsafe { mapped.copy_from(values.as_ptr(), values.len()) };
        self.submit(&[], &[], |device, commands| copy(device, commands, staging));
        self.finish();
    }

    fn download<T: Pod>(
        &self,
        count: usize,
        waits: &[Point],
        copy: impl FnOnce(&ash::Device, vk::CommandBuffer, vk::Buffer),
    ) -> Vec<T> {
        let (staging, mapped) = self.staging::<T>(count);
        self.submit(waits, &[], |device, commands| copy(device, commands, staging));
        self.finish();
        // SAFETY: the mapping holds so many, and the device is done with it.
        unsafe { std::slice::from_raw_parts(mapped, count) }.to_vec()
    }

    /// Submits a fill of the whole buffer, and doesn't wait for it.
    pub fn fill(&self, buffer: Buffer, word: u32, waits: &[Point], signals: &[Point]) {
        // SAFETY: the command buffer is recording.
        self.submit(waits, signals, |device, commands| unsafe {
            device.cmd_fill_buffer(commands, buffer.raw, 0, vk::WHOLE_SIZE, word)
        });
    }

    pub fn write(&self, buffer: Buffer, words: &[u32]) {
        let region = [vk::BufferCopy::default().size(size_of_val(words) as u64)];
        // SAFETY: the command buffer is recording, and cases stay within their buffers.
        self.upload(words, |device, commands, staging| unsafe {
            device.cmd_copy_buffer(commands, staging, buffer.raw, &region)
        });
    }

    pub fn read(&self, buffer: Buffer, count: usize, waits: &[Point]) -> Vec<u32> {
        let region = [vk::BufferCopy::default().size(4 * count as u64)];
        // SAFETY: as in `write`.
        self.download(count, waits, |device, commands, staging| unsafe {
            device.cmd_copy_buffer(commands, buffer.raw, staging, &region)
        })
    }

    pub fn write_level(&self, image: Image, level: u32, bytes: &[u8]) {
        let (general, region) = (vk::ImageLayout::GENERAL, [image.region(level)]);
        // SAFETY: the command buffer is recording, and the region is a level of the image.
        self.upload(bytes, |device, commands, staging| unsafe {
            device.cmd_copy_buffer_to_image(commands, staging, image.raw, general, &region)
        });
    }

    pub fn read_level(&self, image: Image, level: u32) -> Vec<u8> {
        let (general, region) = (vk::ImageLayout::GENERAL, [image.region(level)]);
        // SAFETY: as in `write_level`.
        self.download(image.extent(level).iter().product(), &[], |device, commands, staging| unsafe {
            device.cmd_copy_image_to_buffer(commands, image.raw, general, staging, &region)
        })
    }
}

impl Memory {
    /// What to import a descriptor of it with.
    pub fn description(self, fd: i32) -> CUDA_EXTERNAL_MEMORY_HANDLE_DESC {
        CUDA_EXTERNAL_MEMORY_HANDLE_DESC {
            r#type: CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
            handle: CUDA_EXTERNAL_MEMORY_HANDLE_DESC_handle { fd },
            size: self.size,
            flags: if self.dedicated { CUDA_EXTERNAL_MEMORY_DEDICATED } else { 0 },
            ..Default::default()
        }
    }
}

impl Image {
    /// A level's bytes in a row, rows and slices.
    pub fn extent(self, level: u32) -> [usize; 3] {
        let [width, height] = self.size.map(|side| (side as usize >> level).max(1));
        [4 * width, height, 1]
    }

    fn region(self, level: u32) -> vk::BufferImageCopy {
        let [width, height] = self.size.map(|side| (side >> level).max(1));
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        vk::BufferImageCopy::default()
            .image_subresource(layers.mip_level(level).layer_count(1))
            .image_extent(vk::Extent3D { width, height, depth: 1 })
    }
}
