//! `cudaChannelFormatDesc`, and the driver's format that each stands for.

use cuda_types::*;

use crate::error::INVALID_CHANNELS;
use crate::exports::{Result, require};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct ChannelFormat {
    pub bits: [i32; 4],
    kind: u32,
}

const SIGNED: u32 = 0;
const UNSIGNED: u32 = 1;
const FLOAT: u32 = 2;

/// The kind, the bits of each channel, and the format. A kind after `FLOAT` names a format by itself.
const FORMATS: &[(u32, i32, CUarray_format)] = &[
    (SIGNED, 8, CU_AD_FORMAT_SIGNED_INT8),
    (SIGNED, 16, CU_AD_FORMAT_SIGNED_INT16),
    (SIGNED, 32, CU_AD_FORMAT_SIGNED_INT32),
    (UNSIGNED, 8, CU_AD_FORMAT_UNSIGNED_INT8),
    (UNSIGNED, 16, CU_AD_FORMAT_UNSIGNED_INT16),
    (UNSIGNED, 32, CU_AD_FORMAT_UNSIGNED_INT32),
    (FLOAT, 16, CU_AD_FORMAT_HALF),
    (FLOAT, 32, CU_AD_FORMAT_FLOAT),
    (4, 8, CU_AD_FORMAT_NV12),
    (5, 8, CU_AD_FORMAT_UNORM_INT8X1),
    (6, 8, CU_AD_FORMAT_UNORM_INT8X2),
    (7, 8, CU_AD_FORMAT_UNORM_INT8X4),
    (8, 16, CU_AD_FORMAT_UNORM_INT16X1),
    (9, 16, CU_AD_FORMAT_UNORM_INT16X2),
    (10, 16, CU_AD_FORMAT_UNORM_INT16X4),
    (11, 8, CU_AD_FORMAT_SNORM_INT8X1),
    (12, 8, CU_AD_FORMAT_SNORM_INT8X2),
    (13, 8, CU_AD_FORMAT_SNORM_INT8X4),
    (14, 16, CU_AD_FORMAT_SNORM_INT16X1),
    (15, 16, CU_AD_FORMAT_SNORM_INT16X2),
    (16, 16, CU_AD_FORMAT_SNORM_INT16X4),
    (17, 8, CU_AD_FORMAT_BC1_UNORM),
    (18, 8, CU_AD_FORMAT_BC1_UNORM_SRGB),
    (19, 8, CU_AD_FORMAT_BC2_UNORM),
    (20, 8, CU_AD_FORMAT_BC2_UNORM_SRGB),
    (21, 8, CU_AD_FORMAT_BC3_UNORM),
    (22, 8, CU_AD_FORMAT_BC3_UNORM_SRGB),
    (23, 8, CU_AD_FORMAT_BC4_UNORM),
    (24, 8, CU_AD_FORMAT_BC4_SNORM),
    (25, 8, CU_AD_FORMAT_BC5_UNORM),
    (26, 8, CU_AD_FORMAT_BC5_SNORM),
    (27, 16, CU_AD_FORMAT_BC6H_UF16),
    (28, 16, CU_AD_FORMAT_BC6H_SF16),
    (29, 8, CU_AD_FORMAT_BC7_UNORM),
    (30, 8, CU_AD_FORMAT_BC7_UNORM_SRGB),
];

impl ChannelFormat {
    const PACKED: Self = Self { bits: [10, 10, 10, 2], kind: 31 };

    /// The format, and the number of channels.
    pub fn to_driver(self) -> Result<(CUarray_format, u32)> {
        if self == Self::PACKED {
            return Ok((CU_AD_FORMAT_UNORM_INT_101010_2, 4));
        }
        let known = FORMATS.iter().find(|&&(kind, bits, _)| (kind, bits) == (self.kind, self.bits[0]));
        let &(.., format) = known.ok_or(INVALID_CHANNELS)?;
        let count = self.bits.iter().filter(|&&bits| bits != 0).count() as u32;
        require(
            Self::from_driver(format, count)? == self && (count != 3 || self.kind > FLOAT),
            INVALID_CHANNELS,
        )?;
        Ok((format, count))
    }

    pub fn from_driver(format: CUarray_format, count: u32) -> Result<Self> {
        if format == CU_AD_FORMAT_UNORM_INT_101010_2 {
            return Ok(Self::PACKED);
        }
        let &(kind, bits, _) = FORMATS.iter().find(|known| known.2 == format).ok_or(INVALID_CHANNELS)?;
        Ok(Self { bits: [0, 1, 2, 3].map(|channel| if channel < count { bits } else { 0 }), kind })
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind, SIGNED | UNSIGNED)
    }
}

#[unsafe(no_mangle)]
extern "system" fn cudaCreateChannelDesc(x: i32, y: i32, z: i32, w: i32, kind: u32) -> ChannelFormat {
    ChannelFormat { bits: [x, y, z, w], kind }
}
