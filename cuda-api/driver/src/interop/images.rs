//! Arrays that stand for someone else's images.

use ash::vk;
use vk_backend::Image;

use super::{ExternalMemory, formats};
use crate::context::Context;
use crate::memory::Allocation;
use crate::texture::{Array, Flags, Format, Level};
use crate::{Error, ErrorKind, Result};

/// How to get at an engine's image.
#[derive(Clone, Copy, Debug)]
pub enum ImageAccess {
    /// By copies. It is in this layout whenever our work runs.
    Copied(vk::ImageLayout),
    /// In place. It is linear, and bound at this offset in this memory.
    InPlace(vk::DeviceMemory, u64),
}

pub struct WrappedImage {
    pub array: Array,
    pub is_srgb: bool,
}

impl Context {
    /// An array that is an engine's image. Dropping it leaves the image alone.
    ///
    /// # Safety
    /// As for [`Image::adopt`], and in place as for [`Image::alias`].
    pub unsafe fn wrap_image(
        &self,
        raw: vk::Image,
        info: &vk::ImageCreateInfo,
        access: ImageAccess,
    ) -> Result<WrappedImage> {
        self.check_adopted()?;
        let refuse =
            |problem: String| Err(Error::new(ErrorKind::NotSupported, format!("the image {problem}")));
        let Some((format, is_srgb)) = formats::from_vulkan(info.format) else {
            return refuse(format!("has format {:?}, which kernels can't read", info.format));
        };
        if info.samples != vk::SampleCountFlags::TYPE_1 {
            return refuse("is multisampled".into());
        }
        let (kind, extent) = shape_of(info);
        if extent.contains(&0) || info.mip_levels == 0 {
            return Err(Error::invalid("an image can't be empty"));
        }
        // SAFETY: the caller's promise.
        let adopt = |layout| unsafe { Image::adopt(&self.gpu().vulkan, raw, info, layout) };
        let array = match access {
            ImageAccess::Copied(vk::ImageLayout::UNDEFINED | vk::ImageLayout::PREINITIALIZED) => {
                return Err(Error::invalid("an image can't be left in an undefined layout"));
            }
            ImageAccess::Copied(_) if !info.usage.contains(vk::ImageUsageFlags::TRANSFER_SRC) => {
                return refuse("lacks VK_IMAGE_USAGE_TRANSFER_SRC_BIT".into());
            }
            ImageAccess::Copied(layout) => {
                let writable = info.usage.contains(vk::ImageUsageFlags::TRANSFER_DST);
                Array::new(self, format, extent, kind, info.mip_levels)?.mirroring(adopt(layout), writable)
            }
            ImageAccess::InPlace(..) if info.tiling != vk::ImageTiling::LINEAR => {
                return refuse("must have VK_IMAGE_TILING_LINEAR to be used in place".into());
            }
            ImageAccess::InPlace(memory, offset) => {
                // SAFETY: the caller's promise.
                let (buffer, layouts) =
                    unsafe { adopt(vk::ImageLayout::GENERAL).alias(info.mip_levels, memory, offset) }?;
                let (start, end) = (layouts[0].offset, buffer.size());
                let start = layouts.iter().fold(start, |start, layout| start.min(layout.offset));
                let allocation = Allocation::foreign(self.core(), buffer, start..end, true)?;
                let levels = (0..).zip(&layouts).map(|(index, layout)| {
                    level_at(allocation.pointer() - start, layout, index, extent, kind)
                });
                Array::over(self, allocation.clone(), format, kind, levels.collect())
            }
        };
        Ok(WrappedImage { array, is_srgb })
    }
}

fn shape_of(info: &vk::ImageCreateInfo) -> (Flags, [u32; 3]) {
    let vk::Extent3D { width, height, depth } = info.extent;
    let is_cube =
        info.flags.contains(vk::ImageCreateFlags::CUBE_COMPATIBLE) && info.array_layers.is_multiple_of(6);
    let mut kind = Flags::empty();
    kind.set(Flags::LINE, info.image_type == vk::ImageType::TYPE_1D);
    kind.set(Flags::VOLUME, info.image_type == vk::ImageType::TYPE_3D);
    kind.set(Flags::CUBE, is_cube);
    kind.set(Flags::LAYERED, info.array_layers > if is_cube { 6 } else { 1 });
    (kind, [width, height, if kind.contains(Flags::VOLUME) { depth } else { info.array_layers }])
}

fn level_at(
    base: u64,
    layout: &vk::SubresourceLayout,
    index: u32,
    [width, height, slices]: [u32; 3],
    kind: Flags,
) -> Level {
    let shrunk = |side: u32| (side >> index).max(1);
    let (slices, slice_pitch) = match kind.contains(Flags::VOLUME) {
        true => (shrunk(slices), layout.depth_pitch),
        false if slices > 1 => (slices, layout.array_pitch),
        // Vulkan leaves the pitch of a lone layer undefined.
        false => (1, layout.size),
    };
    let extent = [shrunk(width), shrunk(height), slices];
    Level { texels: base + layout.offset, slice_pitch, extent, pitch: layout.row_pitch as u32 }
}

impl ExternalMemory {
    /// An array that is the optimally tiled image at `offset`. `usage` is what is known of the exporter's.
    pub fn map_array(
        &self,
        offset: u64,
        format: Format,
        extent: [u32; 3],
        kind: Flags,
        levels: u32,
        usage: vk::ImageUsageFlags,
    ) -> Result<Array> {
        use vk::ImageUsageFlags as Usage;
        let unknown = || Error::new(ErrorKind::NotSupported, "arrays of this format can't be imported");
        let name = formats::to_vulkan(format).ok_or_else(unknown)?;
        let array = Array::new(&self.context, format, extent, kind, levels)?;
        let [width, height, slices] = extent;
        let (image_type, depth, layers) = match kind {
            _ if kind.contains(Flags::VOLUME) => (vk::ImageType::TYPE_3D, slices, 1),
            _ if kind.contains(Flags::LINE) => (vk::ImageType::TYPE_1D, 1, slices),
            _ => (vk::ImageType::TYPE_2D, 1, slices),
        };
        let cube = if kind.contains(Flags::CUBE) {
            vk::ImageCreateFlags::CUBE_COMPATIBLE
        } else {
            Default::default()
        };
        let info = vk::ImageCreateInfo::default()
            .flags(cube)
            .image_type(image_type)
            .format(name)
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(array.image().levels.len() as u32)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let misfit = || Error::invalid(format!("such an image doesn't fit at offset {offset} of the memory"));
        Ok(array.mirroring(self.memory.image(&info, offset)?.ok_or_else(misfit)?, true))
    }
}
