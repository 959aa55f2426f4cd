//! An engine's images as textures and surfaces.

use std::fmt;

use ash::vk;

use crate::interop::ImageAccess;
use crate::safe::kernel::sealed::Bytes;
use crate::texture::{AddressMode, Array, Flags, Sampler, Texture};
use crate::{Argument, Context, Error, Result};

/// An engine's colour image, with one, two or four channels of 8, 16 or 32 bits.
#[derive(Clone)]
pub struct Image {
    array: Array,
    is_srgb: bool,
    context: Context,
}

impl Image {
    /// An image of any tiling. The device copies it aside before each launch that uses it, and back after each that
    /// may write it, so it needs `TRANSFER_SRC` usage, and `TRANSFER_DST` to be written.
    ///
    /// # Safety
    /// It is of the context's adopted device, was made with `info`, is bound, outlives the launches that use it,
    /// and is in `layout` when they run.
    pub unsafe fn adopt(
        context: &Context,
        raw: vk::Image,
        info: &vk::ImageCreateInfo,
        layout: vk::ImageLayout,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::wrap(context, raw, info, ImageAccess::Copied(layout)) }
    }

    /// An image with linear tiling, which kernels use in place.
    ///
    /// # Safety
    /// As for [`adopt`](Self::adopt), in the general layout. It is bound at `offset` in `memory`, which is not
    /// dedicated, is of a type that buffers can have, and was allocated with `DEVICE_ADDRESS`.
    pub unsafe fn adopt_linear(
        context: &Context,
        raw: vk::Image,
        info: &vk::ImageCreateInfo,
        memory: vk::DeviceMemory,
        offset: u64,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::wrap(context, raw, info, ImageAccess::InPlace(memory, offset)) }
    }

    unsafe fn wrap(
        context: &Context,
        raw: vk::Image,
        info: &vk::ImageCreateInfo,
        access: ImageAccess,
    ) -> Result<Self> {
        // SAFETY: the promise of the two callers' callers.
        let wrapped = unsafe { context.0.wrap_image(raw, info, access) }?;
        Ok(Self { array: wrapped.array, is_srgb: wrapped.is_srgb, context: context.clone() })
    }

    /// A `cudaTextureObject_t` that samples all its levels. Of `sampler` it takes the magnification filter, the mipmap
    /// and address modes, the levels of detail, the border colour, and whether coordinates are normalised.
    pub fn texture(&self, sampler: &vk::SamplerCreateInfo) -> Result<ImageHandle> {
        let blends = !self.array.image().format.is_integer();
        let mut flags = Flags::empty();
        flags.set(Flags::NORMALISED, sampler.unnormalized_coordinates == vk::FALSE);
        flags.set(Flags::LINEAR, blends && sampler.mag_filter == vk::Filter::LINEAR);
        flags.set(Flags::LINEAR_LEVELS, blends && sampler.mipmap_mode == vk::SamplerMipmapMode::LINEAR);
        flags.set(Flags::SRGB, self.is_srgb);
        let address_mode = |mode| match mode {
            vk::SamplerAddressMode::CLAMP_TO_EDGE => Ok(AddressMode::Clamp),
            vk::SamplerAddressMode::CLAMP_TO_BORDER => Ok(AddressMode::Border),
            // As in CUDA, only normalised coordinates repeat.
            _ if !flags.contains(Flags::NORMALISED) => Ok(AddressMode::Clamp),
            vk::SamplerAddressMode::REPEAT => Ok(AddressMode::Wrap),
            vk::SamplerAddressMode::MIRRORED_REPEAT => Ok(AddressMode::Mirror),
            _ => Err(Error::invalid(format!("textures have no address mode {mode:?}"))),
        };
        // An integer texture's border is given as bits.
        let one = if blends { 1.0 } else { f32::from_bits(1) };
        let border = match sampler.border_color {
            vk::BorderColor::FLOAT_OPAQUE_BLACK | vk::BorderColor::INT_OPAQUE_BLACK => [0.0, 0.0, 0.0, one],
            vk::BorderColor::FLOAT_OPAQUE_WHITE | vk::BorderColor::INT_OPAQUE_WHITE => [one; 4],
            _ => [0.0; 4],
        };
        let sampler = Sampler {
            flags,
            address_modes: [
                address_mode(sampler.address_mode_u)?,
                address_mode(sampler.address_mode_v)?,
                address_mode(sampler.address_mode_w)?,
            ],
            border,
            level_bias: sampler.mip_lod_bias,
            level_clamp: [sampler.min_lod, sampler.max_lod],
            anisotropy: if sampler.anisotropy_enable == vk::TRUE {
                (sampler.max_anisotropy as u32).clamp(1, 16)
            } else {
                1
            },
        };
        self.handle(self.array.clone(), &sampler)
    }

    /// A `cudaSurfaceObject_t` for one of its levels.
    pub fn surface(&self, level: u32) -> Result<ImageHandle> {
        if level as usize >= self.array.image().levels.len() {
            return Err(Error::invalid(format!("the image has no level {level}")));
        }
        self.handle(self.array.level(level as usize), &Sampler::SURFACE)
    }

    fn handle(&self, array: Array, sampler: &Sampler) -> Result<ImageHandle> {
        Ok(ImageHandle { texture: Texture::new(&self.context.0, array.image(), sampler)?, _array: array })
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("extent", &self.array.image().levels[0].extent).finish_non_exhaustive()
    }
}

/// A texture or a surface, to pass to kernels.
pub struct ImageHandle {
    texture: Texture,
    _array: Array,
}

impl ImageHandle {
    /// The number that a kernel sees, for a field of a larger argument.
    pub fn value(&self) -> u64 {
        self.texture.handle()
    }
}

impl Argument for ImageHandle {}

impl Bytes for ImageHandle {
    fn write(&self, parameter: &mut [u8]) -> std::result::Result<(), usize> {
        self.value().write(parameter)
    }
}

impl fmt::Debug for ImageHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ImageHandle({:#x})", self.value())
    }
}
