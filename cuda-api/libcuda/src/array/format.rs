//! CUDA's names for formats.

use cuda_types::*;
use vkcuda::internal::texture::Encoding::*;
use vkcuda::internal::texture::Format;

use crate::failure::{Result, invalid, unsupported, valid};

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

pub fn format(name: CUarray_format, channels: u32) -> Result<Format> {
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
        _ => return name.name().map_or_else(invalid, unsupported),
    };
    valid(channels_fit)?;
    Ok(Format { encoding, channel_bits, channels })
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
    let index = view.0 - 1;
    // The compressed formats come after the plain ones.
    let Some(&name) = PLAIN.get(index as usize / 3) else { return unsupported("block-compressed textures") };
    format(name, CHANNEL_COUNTS[index as usize % 3])
}
