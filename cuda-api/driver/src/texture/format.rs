//! Formats of texels.

use half::f16;
use ptx_to_spirv::abi::texture::Encoding::{self, *};
use ptx_to_spirv::abi::texture::Packing;

use super::srgb;

/// A packed format has the channels that its texels unpack to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub encoding: Encoding,
    pub channel_bits: u32,
    pub channels: u32,
    pub packing: Packing,
}

impl Format {
    pub fn is_integer(self) -> bool {
        matches!(self.encoding, Unsigned | Signed)
    }

    pub fn is_compressed(self) -> bool {
        self.packing >= Packing::Bc1
    }

    pub fn texel_bytes(self) -> u32 {
        if self.packing == Packing::Rgb10A2 { 4 } else { self.channels * self.channel_bits / 8 }
    }

    /// The size of what copies count in: a texel, or a compressed block of four by four.
    pub fn element_bytes(self) -> u32 {
        match self.packing {
            Packing::Plain | Packing::Rgb10A2 => self.texel_bytes(),
            Packing::Bc1 | Packing::Bc4 => 8,
            _ => 16,
        }
    }

    /// The bytes in a row, rows in a slice, and slices that hold so many texels.
    pub fn copy_extent(self, extent: [u32; 3]) -> [u64; 3] {
        let ([width, height, depth], side) =
            (extent.map(u64::from), if self.is_compressed() { 4 } else { 1 });
        [width.div_ceil(side) * u64::from(self.element_bytes()), height.div_ceil(side), depth]
    }

    /// The same bits read as fractions, which integers of 8 and 16 bits can be.
    pub fn normalised(self) -> Self {
        match (self.encoding, self.channel_bits) {
            (Unsigned, 8 | 16) => Self { encoding: Unorm, ..self },
            (Signed, 8 | 16) => Self { encoding: Snorm, ..self },
            _ => self,
        }
    }

    /// The texel that stands for a border colour.
    pub(super) fn encode(self, colour: [f32; 4], is_srgb: bool) -> [u32; 4] {
        let colour_channels = if self.channels == 4 { 3 } else { 1 };
        std::array::from_fn(|channel| match channel {
            _ if channel >= self.channels as usize => 0,
            _ if is_srgb && channel < colour_channels => srgb::encode(colour[channel]),
            _ => self.encode_channel(colour[channel]),
        })
    }

    fn encode_channel(self, value: f32) -> u32 {
        let most = u32::MAX >> (32 - self.channel_bits);
        // NVIDIA's hardware first cuts a fraction to four more bits than the channel has.
        let fraction = |least: f64, steps: u32| {
            let scale = 16.0 * f64::from(steps + 1);
            let exact = (f64::from(value).clamp(least, 1.0) * scale).trunc() / scale * f64::from(steps);
            // A tie goes towards zero.
            (exact.abs() - 0.5).ceil().copysign(exact) as i32 as u32
        };
        most & match self.encoding {
            Float if self.channel_bits == 16 => {
                let nearest = f16::from_f32(value);
                u32::from(nearest.to_bits()) - u32::from(nearest.to_f32().abs() > value.abs())
            }
            Unsigned | Signed | Float => value.to_bits(),
            Snorm => fraction(-1.0, most / 2),
            Unorm => fraction(0.0, most),
        }
    }
}
