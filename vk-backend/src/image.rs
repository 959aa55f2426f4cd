//! Images that someone else made, and copies between them and buffers.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use crate::{Block, Buffer, Device, Error, ExternalMemory, Memory, Recorder, Result};

/// A colour image of one sample, which is in one layout between our uses of it.
pub struct Image {
    device: Arc<Device>,
    raw: vk::Image,
    layout: vk::ImageLayout,
    extent: vk::Extent3D,
    layers: u32,
    /// The image is our own, over another device's memory.
    imported: Option<Arc<Memory>>,
}

impl Image {
    /// An engine's image, which is never destroyed.
    ///
    /// # Safety
    /// It is the device's, was made with `info`, is bound, outlives the work that uses it, and is then in `layout`.
    pub unsafe fn adopt(
        device: &Arc<Device>,
        raw: vk::Image,
        info: &vk::ImageCreateInfo,
        layout: vk::ImageLayout,
    ) -> Self {
        Self {
            device: device.clone(),
            raw,
            layout,
            extent: info.extent,
            layers: info.array_layers,
            imported: None,
        }
    }

    /// A buffer over the memory of an engine's linear image, and where each level is in that.
    ///
    /// # Safety
    /// The image is linear, has so many levels, and is bound at `offset` in `memory`. That was allocated for
    /// device addresses and for no resource alone, and outlives the work that uses the buffer.
    pub unsafe fn alias(
        &self,
        levels: u32,
        memory: vk::DeviceMemory,
        offset: u64,
    ) -> Result<(Buffer, Vec<vk::SubresourceLayout>)> {
        let raw = &self.device.raw;
        // SAFETY: the caller's promise.
        unsafe {
            let size = raw.get_image_memory_requirements(self.raw).size;
            let (buffer, start) = Buffer::aliasing(&self.device, memory, offset, size)?;
            let level = |mip_level| {
                let part = vk::ImageSubresource {
                    aspect_mask: vk::ImageAspectFlags::COLOR,
                    mip_level,
                    array_layer: 0,
                };
                let layout = raw.get_image_subresource_layout(self.raw, part);
                layout.offset(start + layout.offset)
            };
            Ok((buffer, (0..levels).map(level).collect()))
        }
    }
}

impl ExternalMemory {
    /// The image that the exporter has at `offset`, as far as `info` tells it. `None` if it doesn't fit there.
    pub fn image(&self, info: &vk::ImageCreateInfo, offset: u64) -> Result<Option<Image>> {
        let (device, adapter) = (&self.device, &self.device.adapter);
        let mut handle = vk::PhysicalDeviceExternalImageFormatInfo::default().handle_type(self.kind);
        let query = vk::PhysicalDeviceImageFormatInfo2::default()
            .format(info.format)
            .ty(info.image_type)
            .usage(info.usage)
            .flags(info.flags)
            .push_next(&mut handle);
        let mut found = vk::ImageFormatProperties2::default();
        // SAFETY: the adapter is the instance's.
        let known = unsafe {
            adapter.instance.raw.get_physical_device_image_format_properties2(adapter.raw, &query, &mut found)
        };
        let vk::ImageFormatProperties { max_extent: most, max_array_layers, .. } =
            found.image_format_properties;
        let vk::Extent3D { width, height, depth } = info.extent;
        if known.is_err()
            || width > most.width
            || height > most.height
            || depth > most.depth
            || info.array_layers > max_array_layers
        {
            return Err(Error::Unsupported("import an image of this format and size"));
        }

        let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(self.kind);
        let info = { *info }.push_next(&mut external);
        // SAFETY: the device can make such an image.
        let raw = device.call("vkCreateImage", |raw| unsafe { raw.create_image(&info, None) })?;
        let bind = || {
            // SAFETY: the image is alive.
            let needs = unsafe { device.raw.get_image_memory_requirements(raw) };
            if !offset.is_multiple_of(needs.alignment) || offset.saturating_add(needs.size) > self.size() {
                return Ok(None);
            }
            let owner = vk::MemoryDedicatedAllocateInfo::default().image(raw);
            let (memory, _) = self.memory_for(needs.memory_type_bits, Some(owner))?;
            // SAFETY: the memory meets the image's requirements.
            device.call("vkBindImageMemory", |vulkan| unsafe {
                vulkan.bind_image_memory(raw, memory.raw(), offset)
            })?;
            Ok(Some(memory))
        };
        let bound = bind();
        if !matches!(bound, Ok(Some(_))) {
            // SAFETY: nothing has used the image.
            unsafe { device.raw.destroy_image(raw, None) };
        }
        let (layout, extent, layers) = (vk::ImageLayout::GENERAL, info.extent, info.array_layers);
        Ok(bound?.map(|memory| Image {
            device: device.clone(),
            raw,
            layout,
            extent,
            layers,
            imported: Some(memory),
        }))
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        if self.imported.is_some() {
            // SAFETY: batches hold the images that they name.
            unsafe { self.device.raw.destroy_image(self.raw, None) }
        }
    }
}

/// Which way [`Recorder::copy_levels`] copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    FromImage,
    ToImage,
}

impl Recorder<'_> {
    /// Copies whole levels between an image and a block, with a full barrier before and after.
    ///
    /// # Safety
    /// The image has these levels and the usage for the copy. The block has room for each level, tightly packed,
    /// at the offset that `offsets` has for it.
    pub unsafe fn copy_levels(
        &mut self,
        direction: Direction,
        image: &Arc<Image>,
        levels: Range<u32>,
        block: &Arc<Block>,
        offsets: &[u64],
    ) {
        self.hold(image);
        self.hold(block);
        let colour = vk::ImageAspectFlags::COLOR;
        let region = |level: u32| {
            let vk::Extent3D { width, height, depth } = image.extent;
            let [width, height, depth] = [width, height, depth].map(|side| (side >> level).max(1));
            let part = vk::ImageSubresourceLayers::default()
                .aspect_mask(colour)
                .mip_level(level)
                .layer_count(image.layers);
            vk::BufferImageCopy::default()
                .buffer_offset(offsets[level as usize])
                .image_subresource(part)
                .image_extent(vk::Extent3D { width, height, depth })
        };
        let regions: Vec<_> = levels.clone().map(region).collect();
        let layout = match direction {
            _ if image.layout == vk::ImageLayout::GENERAL => image.layout,
            Direction::FromImage => vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
            Direction::ToImage => vk::ImageLayout::TRANSFER_DST_OPTIMAL,
        };
        let (device, commands, buffer) = (&image.device, self.batch.commands, block.buffer().locate(0, 0).0);
        // Every lane that computes is of the first family.
        let [theirs, ours] = match image.imported {
            Some(_) => [vk::QUEUE_FAMILY_EXTERNAL, device.families[0]],
            None => [vk::QUEUE_FAMILY_IGNORED; 2],
        };
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(colour)
            .base_mip_level(levels.start)
            .level_count(levels.len() as u32)
            .layer_count(image.layers);
        let pass = |(old_layout, from), (new_layout, to)| {
            let (write, any) =
                (vk::AccessFlags::MEMORY_WRITE, vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
            let memory = [vk::MemoryBarrier::default().src_access_mask(write).dst_access_mask(any)];
            let images = [vk::ImageMemoryBarrier { old_layout, new_layout, ..Default::default() }
                .src_access_mask(write)
                .dst_access_mask(any)
                .src_queue_family_index(from)
                .dst_queue_family_index(to)
                .image(image.raw)
                .subresource_range(range)];
            let all = vk::PipelineStageFlags::ALL_COMMANDS;
            // SAFETY: the batch is recording and holds the image.
            unsafe {
                device.raw.cmd_pipeline_barrier(commands, all, all, Default::default(), &memory, &[], &images)
            }
        };
        pass((image.layout, theirs), (layout, ours));
        // SAFETY: the batch is recording and holds both, and the caller vouches for the regions.
        unsafe {
            match direction {
                Direction::FromImage => {
                    device.raw.cmd_copy_image_to_buffer(commands, image.raw, layout, buffer, &regions)
                }
                Direction::ToImage => {
                    device.raw.cmd_copy_buffer_to_image(commands, buffer, image.raw, layout, &regions)
                }
            }
        }
        pass((layout, ours), (image.layout, theirs));
    }
}
