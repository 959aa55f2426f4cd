//! Saves the picture as a PNG.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use anyhow::{Context, Result};
use ash::vk;

use crate::gpu::{COLOUR, Gpu};
use crate::renderer::SIDE;

pub fn save(gpu: &Gpu, picture: vk::Image, path: &Path) -> Result<()> {
    let bytes = (4 * SIDE * SIDE) as usize;
    let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
    let (buffer, memory) = gpu.buffer(bytes, vk::BufferUsageFlags::TRANSFER_DST, visible)?;
    let commands = gpu.begin(gpu.command_buffers(1)?[0])?;
    let extent = vk::Extent3D { width: SIDE, height: SIDE, depth: 1 };
    let all = [vk::BufferImageCopy::default().image_subresource(COLOUR).image_extent(extent)];
    vulkan!(gpu.device.cmd_copy_image_to_buffer(
        commands,
        picture,
        vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
        buffer,
        &all
    ));
    gpu.barrier(commands);
    gpu.submit(commands, &[], &[])?;
    gpu.finish()?;

    let mapped = vulkan!(gpu.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()))?;
    // SAFETY: the mapping has so many bytes, and the device has written them.
    let pixels = unsafe { std::slice::from_raw_parts(mapped.cast::<u8>(), bytes) }.to_vec();
    let file = File::create(path).with_context(|| format!("can't write {}", path.display()))?;
    let mut encoder = png::Encoder::new(BufWriter::new(file), SIDE, SIDE);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    Ok(writer.finish()?)
}
