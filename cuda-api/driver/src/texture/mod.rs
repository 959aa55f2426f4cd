//! Textures and surfaces. Kernels read them from plain memory, through a descriptor whose pointer is the handle.

mod array;
mod block_tables;
mod format;
mod srgb;

use std::sync::Arc;

use bytemuck::cast_slice;
use ptx_to_spirv::abi::texture::{ADDRESS_MODE_SHIFT, Descriptor, PACKING_SHIFT};
pub use ptx_to_spirv::abi::texture::{AddressMode, Encoding, Flags, Level, Packing, Reference};

pub use self::array::Array;
pub use self::format::Format;
use crate::context::Context;
use crate::interop::View;
use crate::memory::{Allocation, MemoryKind};
use crate::module::Module;
use crate::{Error, ErrorKind, Result};

/// Texels in memory, and how to read their bits.
#[derive(Clone, Debug)]
pub struct Image {
    pub format: Format,
    /// The flags that tell its shape.
    pub kind: Flags,
    pub levels: Vec<Level>,
}

impl Image {
    /// Rows of the program's own memory.
    pub fn pitched(format: Format, pointer: u64, [width, height]: [u32; 2], pitch: u32) -> Self {
        let level = Level { texels: pointer, slice_pitch: 0, extent: [width, height, 1], pitch };
        Self { format, kind: Flags::empty(), levels: vec![level] }
    }
}

/// How coordinates become values.
#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    pub flags: Flags,
    pub address_modes: [AddressMode; 3],
    pub border: [f32; 4],
    pub level_bias: f32,
    /// The least and greatest level of detail.
    pub level_clamp: [f32; 2],
    /// The most samples along a slanted pixel.
    pub anisotropy: u32,
}

impl Sampler {
    /// What makes an image a surface.
    pub const SURFACE: Self = Self {
        flags: Flags::SURFACE,
        address_modes: [AddressMode::Border; 3],
        border: [0.0; 4],
        level_bias: 0.0,
        level_clamp: [0.0; 2],
        anisotropy: 1,
    };
}

/// What a handle points to.
fn describe(context: &Context, image: &Image, sampler: &Sampler) -> Vec<u8> {
    let format = image.format;
    if format.packing != Packing::Plain {
        context.gpu().expect_packed_textures();
    }
    // An empty image is all border.
    let is_empty = image.levels[0].extent.contains(&0);
    let mut modes = if is_empty { [AddressMode::Border; 3] } else { sampler.address_modes };
    // A line is read as the top edge of a plane, where NVIDIA's hardware too blends in any border, unless it has layers.
    if image.kind.contains(Flags::LINE | Flags::LAYERED) {
        modes[1] = AddressMode::Clamp;
    }
    let modes = modes.iter().rfold(0, |modes, &mode| modes << 2 | mode as u32);
    let is_srgb = sampler.flags.contains(Flags::SRGB);
    let fixed = |detail: f32| (detail.clamp(-128.0, 128.0) * 256.0) as i32;
    let [least, most] =
        sampler.level_clamp.map(|detail| fixed(detail).clamp(0, 256 * (image.levels.len() as i32 - 1)));
    let descriptor = Descriptor {
        encoding: format.encoding as u32,
        channel_bits: format.channel_bits,
        texel_bytes: format.texel_bytes(),
        flags: (image.kind | sampler.flags).bits()
            | modes << ADDRESS_MODE_SHIFT
            | (format.packing as u32) << PACKING_SHIFT,
        border: format.encode(sampler.border, is_srgb),
        levels: image.levels.len() as u32,
        level_bias: fixed(sampler.level_bias),
        level_clamp: [least, most.max(least)],
        channels: format.channels,
        anisotropy: sampler.anisotropy,
        image: 0,
    };
    let curve = if is_srgb { &srgb::LINEAR_LIGHT[..] } else { &[] };
    let tables = if format.packing >= Packing::Bc6h { &block_tables::TABLES[..] } else { &[] };
    [bytemuck::bytes_of(&descriptor), cast_slice(&image.levels), cast_slice(curve), cast_slice(tables)]
        .concat()
}

/// A texture or surface that kernels can be handed. The image's memory is the caller's to keep.
pub struct Texture {
    /// First, so that it goes before the handle can be used again.
    _view: View,
    descriptor: Owned,
}

impl Texture {
    pub fn new(context: &Context, image: &Image, sampler: &Sampler) -> Result<Self> {
        let descriptor = describe(context, image, sampler);
        let memory = Owned::new(context, descriptor.len() as u64)?;
        write_now(&memory.allocation, memory.pointer(), &descriptor)?;
        let view = View::new(context.gpu(), memory.pointer(), image, sampler.flags.contains(Flags::SURFACE));
        Ok(Self { _view: view, descriptor: memory })
    }

    pub fn handle(&self) -> u64 {
        self.descriptor.pointer()
    }
}

impl Module {
    /// Changes what one of its references reads, once the launches that have been made are done with it.
    pub fn bind(
        &self,
        context: &Context,
        reference: &Reference,
        to: Option<(&Image, &Sampler)>,
    ) -> Result<()> {
        if to.is_some_and(|(image, _)| context.gpu().mirrors.holds(image.levels[0].texels)) {
            let message =
                "a Vulkan image can be read through texture and surface objects, but not references";
            return Err(Error::new(ErrorKind::NotSupported, message));
        }
        let bound = |(image, sampler): (_, &Sampler)| {
            describe(context, image, &Sampler { flags: sampler.flags | reference.flags(), ..*sampler })
        };
        let descriptor = to.map_or_else(|| reference.unbound(), bound);
        let pointer = self.data_pointer() + reference.offset;
        context.synchronize()?;
        Allocation::find(pointer).map_or(Ok(()), |data| write_now(&data, pointer, &descriptor))
    }
}

fn write_now(allocation: &Allocation, pointer: u64, bytes: &[u8]) -> Result<()> {
    let storage = allocation.storage().expect("the driver's own allocations have storage");
    allocation.gpu.write_now(&storage, pointer - allocation.pointer(), bytes)
}

/// Device memory that outlives its owner until the context's work under way is done.
struct Owned {
    context: Context,
    allocation: Arc<Allocation>,
}

impl Owned {
    fn new(context: &Context, size: u64) -> Result<Self> {
        let allocation = Allocation::internal(context.core(), size, MemoryKind::Device)?;
        Ok(Self { context: context.clone(), allocation })
    }

    fn pointer(&self) -> u64 {
        self.allocation.pointer()
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        if !self.context.core().is_closing() {
            self.context.retire(self.allocation.clone());
        }
    }
}
