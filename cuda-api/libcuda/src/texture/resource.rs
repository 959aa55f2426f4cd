//! From CUDA's descriptions of resources, views and samplers to checked ones.

use std::sync::Arc;

use cuda_types::*;
use vkcuda::internal::texture::{AddressMode, Encoding, Flags, Format, Image, Packing, Sampler};

use crate::array::format::{SRGB, format, view_format};
use crate::array::limits::{PITCH_ALIGNMENT, PITCHED, linear_texels};
use crate::array::{Array, MipmappedArray};
use crate::device::TEXTURE_ALIGNMENT;
use crate::failure::{Result, invalid, valid};

/// Those that any texture may have.
pub const SAMPLER_FLAGS: u32 = CU_TRSF_READ_AS_INTEGER
    | CU_TRSF_NORMALIZED_COORDINATES
    | CU_TRSF_SRGB
    | CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION;

/// What NVIDIA's hardware offers. A sampler gets the greatest that it allows.
const ANISOTROPIES: [u32; 7] = [2, 4, 6, 8, 10, 12, 16];

/// What a texture or surface reads.
#[derive(Clone)]
pub struct Resource {
    pub kind: CUresourcetype,
    pub image: Image,
    /// Held so that its memory stays.
    pub array: Option<Arc<Array>>,
}

impl Resource {
    pub fn new(description: &CUDA_RESOURCE_DESC) -> Result<Self> {
        valid(description.flags == 0)?;
        let kind = description.resType;
        // SAFETY: the fields are all numbers, and the type names the one that counts.
        let (array, mipmap, linear, rows) = unsafe {
            (description.res.array, description.res.mipmap, description.res.linear, description.res.pitch2D)
        };
        match kind {
            CU_RESOURCE_TYPE_ARRAY => Ok(Self::of_array(kind, Array::named(array.hArray)?)),
            CU_RESOURCE_TYPE_MIPMAPPED_ARRAY => Ok(Self::of_array(
                kind,
                MipmappedArray::find(mipmap.hMipmappedArray).or_else(|_| invalid())?.whole.clone(),
            )),
            CU_RESOURCE_TYPE_LINEAR => {
                Self::linear(format(linear.format, linear.numChannels)?, linear.devPtr, linear.sizeInBytes)
            }
            CU_RESOURCE_TYPE_PITCH2D if rows.pitchInBytes.is_multiple_of(PITCH_ALIGNMENT) => Self::pitched(
                format(rows.format, rows.numChannels)?,
                rows.devPtr,
                [rows.width, rows.height, rows.pitchInBytes],
            ),
            _ => invalid(),
        }
    }

    pub fn of_array(kind: CUresourcetype, array: Arc<Array>) -> Self {
        Self { kind, image: array.inner.image().clone(), array: Some(array) }
    }

    pub fn linear(format: Format, pointer: CUdeviceptr, bytes: usize) -> Result<Self> {
        let width = bytes / format.texel_bytes() as usize;
        valid(width <= linear_texels(format.texel_bytes()))?;
        Self::of_memory(
            CU_RESOURCE_TYPE_LINEAR,
            Image {
                kind: Flags::LINE | Flags::BUFFER,
                ..Image::pitched(format, pointer, [width as u32, 1], 0)
            },
        )
    }

    pub fn pitched(format: Format, pointer: CUdeviceptr, rows: [usize; 3]) -> Result<Self> {
        let [width, height, pitch] = rows;
        valid(rows.iter().zip(PITCHED).all(|(&length, most)| length <= most))?;
        let image = Image::pitched(format, pointer, [width as u32, height as u32], pitch as u32);
        Self::of_memory(CU_RESOURCE_TYPE_PITCH2D, image)
    }

    fn of_memory(kind: CUresourcetype, image: Image) -> Result<Self> {
        let pointer = image.levels[0].texels;
        valid(pointer.is_multiple_of(TEXTURE_ALIGNMENT.into()) && pointer != 0)?;
        // Compressed formats, and the plain ones that are normalised by name, are for arrays only.
        valid(match image.format.packing {
            Packing::Plain => !matches!(image.format.encoding, Encoding::Unorm | Encoding::Snorm),
            packing => packing == Packing::Rgb10A2,
        })?;
        Ok(Self { kind, image, array: None })
    }

    /// Narrows it to some levels and layers, and reads their bits in the view's format.
    pub fn apply(&mut self, view: &CUDA_RESOURCE_VIEW_DESC) -> Result {
        // Views are of arrays only, and NVIDIA's driver overlooks any other.
        let Some(whole) = self.array.as_ref().map(|array| array.description) else { return Ok(()) };
        let Image { format, kind, levels } = &mut self.image;
        let (seen, layered) = (view_format(view.format)?, kind.contains(Flags::LAYERED));
        valid(!format.is_compressed() && seen.element_bytes() == format.element_bytes())?;
        // A compressed view takes each element of unsigned words for a block.
        let side = if seen.is_compressed() { 4 } else { 1 };
        valid(side == 1 || whole.Format == CU_AD_FORMAT_UNSIGNED_INT32)?;
        valid(
            [view.width, view.height, view.depth] == [side * whole.Width, side * whole.Height, whole.Depth],
        )?;
        for (index, level) in levels.iter_mut().enumerate().filter(|_| seen.is_compressed()) {
            // A level ends where its blocks do, if that is sooner.
            for (length, first) in level.extent.iter_mut().zip([view.width, view.height]) {
                *length = (first as u32 >> index).clamp(1, 4 * *length);
            }
        }
        *format = seen;

        // The first of a range and how many, where a range past the end stops at the end.
        let part = |first: u32, last: u32, allowed: bool, count: u32| -> Result<_> {
            valid(first <= last && (allowed || last == 0))?;
            let [first, last] = [first, last].map(|end| end.min(count - 1));
            Ok((first, last - first + 1))
        };
        let mipmapped = self.kind == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
        let (first, count) =
            part(view.firstMipmapLevel, view.lastMipmapLevel, mipmapped, levels.len() as u32)?;
        *levels = levels[first as usize..][..count as usize].to_vec();
        // NVIDIA's driver starts at a face, and goes on for whole cubes.
        let (faces, slices) = (if kind.contains(Flags::CUBE) { 6 } else { 1 }, levels[0].extent[2]);
        let (first, count) = part(view.firstLayer, view.lastLayer, layered, slices - faces + 1)?;
        for level in levels.iter_mut().filter(|_| layered) {
            level.texels += u64::from(first) * level.slice_pitch;
            level.extent[2] = count.min((slices - first) / faces) * faces;
        }
        Ok(())
    }

    /// The image in the format that kernels see, and how they sample it.
    pub fn sampled(&self, description: &CUDA_TEXTURE_DESC) -> Result<(Image, Sampler)> {
        let has = |flag| description.flags & flag != 0;
        let mut image = self.image.clone();
        if !has(CU_TRSF_READ_AS_INTEGER) {
            image.format = image.format.normalised();
        }
        let mipmapped = self.kind == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
        let normalised = has(CU_TRSF_NORMALIZED_COORDINATES) || mipmapped || image.kind.contains(Flags::CUBE);
        let is_colour = image.format.channel_bits == 8 && image.format.encoding == Encoding::Unorm;

        let mut flags = Flags::empty();
        flags.set(Flags::NORMALISED, normalised);
        flags.set(Flags::LINEAR, is_linear(description.filterMode)?);
        flags.set(Flags::LINEAR_LEVELS, is_linear(description.mipmapFilterMode)? && mipmapped);
        flags.set(Flags::SRGB, has(CU_TRSF_SRGB) && is_colour);
        flags.set(Flags::SEAMLESS, has(CU_TRSF_SEAMLESS_CUBEMAP));
        let cube_flags = if image.kind.contains(Flags::CUBE) { CU_TRSF_SEAMLESS_CUBEMAP } else { 0 };
        valid(description.flags & !(SAMPLER_FLAGS | cube_flags) == 0 && description.reserved == [0; 12])?;
        valid(description.addressMode[0].name().is_some())?;
        let needs_srgb = self.array.as_ref().is_some_and(|array| SRGB.contains(&array.description.Format));
        valid(has(CU_TRSF_SRGB) || !needs_srgb)?;
        valid(self.array.as_ref().is_none_or(|array| !array.is_frame()))?;

        let address_modes = description.addressMode.map(|mode| match mode {
            _ if flags.contains(Flags::SEAMLESS) => AddressMode::Clamp,
            CU_TR_ADDRESS_MODE_WRAP if normalised => AddressMode::Wrap,
            CU_TR_ADDRESS_MODE_MIRROR if normalised => AddressMode::Mirror,
            CU_TR_ADDRESS_MODE_BORDER => AddressMode::Border,
            _ => AddressMode::Clamp,
        });
        let can_slant = normalised && !image.format.is_integer();
        let sampler = Sampler {
            flags,
            address_modes,
            border: description.borderColor,
            level_bias: description.mipmapLevelBias,
            level_clamp: [description.minMipmapLevelClamp, description.maxMipmapLevelClamp],
            anisotropy: ANISOTROPIES
                .into_iter()
                .rfind(|&most| can_slant && most <= description.maxAnisotropy)
                .unwrap_or(1),
        };
        Ok((image, sampler))
    }
}

pub fn is_linear(filter: CUfilter_mode) -> Result<bool> {
    valid(filter.name().is_some())?;
    Ok(filter == CU_TR_FILTER_MODE_LINEAR)
}
