//! CUDA's names for formats.

use cuda_types::*;
use vkcuda::internal::texture::Encoding::*;
use vkcuda::internal::texture::{Format, Packing};

use crate::failure::{Result, invalid, valid};

/// The formats that take any number of channels, in the order of `CUresourceViewFormat`.
const PLAIN: [CUarray_format; 8] = [
    CU_AD_FORMAT_UNSIGNED_INT8,
    CU_AD_FORMAT_SIGNED_INT8,
    CU_AD_FORMAT_UNSIGNED_INT16,
    CU_AD_FORMAT_SIGNED_INT16,
    CU_AD_FORMAT_UNSIGNED_INT32,
    CU_AD_FORMAT_SIGNED_INT32,
    CU_AD_FORMAT_HALF,
    CU_AD_FORMAT_FLOAT,
];
const CHANNEL_COUNTS: [u32; 3] = [1, 2, 4];

/// The compressed formats, in the order in which `CUresourceViewFormat` goes on.
const COMPRESSED: [CUarray_format; 10] = [
    CU_AD_FORMAT_BC1_UNORM,
    CU_AD_FORMAT_BC2_UNORM,
    CU_AD_FORMAT_BC3_UNORM,
    CU_AD_FORMAT_BC4_UNORM,
    CU_AD_FORMAT_BC4_SNORM,
    CU_AD_FORMAT_BC5_UNORM,
    CU_AD_FORMAT_BC5_SNORM,
    CU_AD_FORMAT_BC6H_UF16,
    CU_AD_FORMAT_BC6H_SF16,
    CU_AD_FORMAT_BC7_UNORM,
];

/// The formats that only a texture with `CU_TRSF_SRGB` may read.
pub const SRGB: [CUarray_format; 4] = [
    CU_AD_FORMAT_BC1_UNORM_SRGB,
    CU_AD_FORMAT_BC2_UNORM_SRGB,
    CU_AD_FORMAT_BC3_UNORM_SRGB,
    CU_AD_FORMAT_BC7_UNORM_SRGB,
];

fn packed(name: CUarray_format) -> Option<Format> {
    let (packing, encoding, channel_bits, channels) = match name {
        CU_AD_FORMAT_UNORM_INT_101010_2 => (Packing::Rgb10A2, Unorm, 16, 4),
        CU_AD_FORMAT_BC1_UNORM | CU_AD_FORMAT_BC1_UNORM_SRGB => (Packing::Bc1, Unorm, 8, 4),
        CU_AD_FORMAT_BC2_UNORM | CU_AD_FORMAT_BC2_UNORM_SRGB => (Packing::Bc2, Unorm, 8, 4),
        CU_AD_FORMAT_BC3_UNORM | CU_AD_FORMAT_BC3_UNORM_SRGB => (Packing::Bc3, Unorm, 8, 4),
        CU_AD_FORMAT_BC4_UNORM => (Packing::Bc4, Unorm, 16, 1),
        CU_AD_FORMAT_BC4_SNORM => (Packing::Bc4, Snorm, 16, 1),
        CU_AD_FORMAT_BC5_UNORM => (Packing::Bc5, Unorm, 16, 2),
        CU_AD_FORMAT_BC5_SNORM => (Packing::Bc5, Snorm, 16, 2),
        CU_AD_FORMAT_BC6H_UF16 => (Packing::Bc6h, Float, 16, 3),
        CU_AD_FORMAT_BC6H_SF16 => (Packing::SignedBc6h, Float, 16, 3),
        CU_AD_FORMAT_BC7_UNORM | CU_AD_FORMAT_BC7_UNORM_SRGB => (Packing::Bc7, Unorm, 8, 4),
        _ => return None,
    };
    Some(Format { encoding, channel_bits, channels, packing })
}

pub fn format(name: CUarray_format, channels: u32) -> Result<Format> {
    if let Some(format) = packed(name) {
        return valid(channels == format.channels).map(|()| format);
    }
    let any = CHANNEL_COUNTS.contains(&channels);
    // The normalised formats come in threes.
    let as_named = || channels == CHANNEL_COUNTS[(name.0 - CU_AD_FORMAT_UNORM_INT8X1.0) as usize % 3];
    let (encoding, channel_bits, channels_fit) = match name {
        CU_AD_FORMAT_UNSIGNED_INT8 => (Unsigned, 8, any),
        CU_AD_FORMAT_UNSIGNED_INT16 => (Unsigned, 16, any),
        CU_AD_FORMAT_UNSIGNED_INT32 => (Unsigned, 32, any),
        CU_AD_FORMAT_SIGNED_INT8 => (Signed, 8, any),
        CU_AD_FORMAT_SIGNED_INT16 => (Signed, 16, any),
        CU_AD_FORMAT_SIGNED_INT32 => (Signed, 32, any),
        CU_AD_FORMAT_HALF => (Float, 16, any),
        CU_AD_FORMAT_FLOAT => (Float, 32, any),
        CU_AD_FORMAT_UNORM_INT8X1 | CU_AD_FORMAT_UNORM_INT8X2 | CU_AD_FORMAT_UNORM_INT8X4 => {
            (Unorm, 8, as_named())
        }
        CU_AD_FORMAT_UNORM_INT16X1 | CU_AD_FORMAT_UNORM_INT16X2 | CU_AD_FORMAT_UNORM_INT16X4 => {
            (Unorm, 16, as_named())
        }
        CU_AD_FORMAT_SNORM_INT8X1 | CU_AD_FORMAT_SNORM_INT8X2 | CU_AD_FORMAT_SNORM_INT8X4 => {
            (Snorm, 8, as_named())
        }
        CU_AD_FORMAT_SNORM_INT16X1 | CU_AD_FORMAT_SNORM_INT16X2 | CU_AD_FORMAT_SNORM_INT16X4 => {
            (Snorm, 16, as_named())
        }
        _ => return invalid(),
    };
    valid(channels_fit)?;
    Ok(Format { encoding, channel_bits, channels, packing: Packing::Plain })
}

/// The reverse of [`format`].
pub fn name(wanted: Format) -> Result<CUarray_format> {
    let normalised = (CU_AD_FORMAT_UNORM_INT8X1.0..=CU_AD_FORMAT_SNORM_INT16X4.0).map(CUarray_format);
    let mut names = PLAIN.into_iter().chain(normalised);
    names
        .find(|&name| format(name, wanted.channels).is_ok_and(|found| found == wanted))
        .map_or_else(invalid, Ok)
}

pub fn view_format(view: CUresourceViewFormat) -> Result<Format> {
    valid(view.name().is_some() && view != CU_RES_VIEW_FORMAT_NONE)?;
    let index = view.0 as usize - 1;
    match PLAIN.get(index / 3) {
        Some(&name) => format(name, CHANNEL_COUNTS[index % 3]),
        None => packed(COMPRESSED[index - 3 * PLAIN.len()]).map_or_else(invalid, Ok),
    }
}
