//! Vulkan's names for the formats of texels.

use ash::vk::Format as Vk;

use crate::texture::Encoding::{self, *};
use crate::texture::{Format, Packing};

/// Each encoding and width, with one, two and four channels.
const PLAIN: [(Encoding, u32, [Vk; 3]); 12] = [
    (Unsigned, 8, [Vk::R8_UINT, Vk::R8G8_UINT, Vk::R8G8B8A8_UINT]),
    (Signed, 8, [Vk::R8_SINT, Vk::R8G8_SINT, Vk::R8G8B8A8_SINT]),
    (Unorm, 8, [Vk::R8_UNORM, Vk::R8G8_UNORM, Vk::R8G8B8A8_UNORM]),
    (Snorm, 8, [Vk::R8_SNORM, Vk::R8G8_SNORM, Vk::R8G8B8A8_SNORM]),
    (Unsigned, 16, [Vk::R16_UINT, Vk::R16G16_UINT, Vk::R16G16B16A16_UINT]),
    (Signed, 16, [Vk::R16_SINT, Vk::R16G16_SINT, Vk::R16G16B16A16_SINT]),
    (Unorm, 16, [Vk::R16_UNORM, Vk::R16G16_UNORM, Vk::R16G16B16A16_UNORM]),
    (Snorm, 16, [Vk::R16_SNORM, Vk::R16G16_SNORM, Vk::R16G16B16A16_SNORM]),
    (Float, 16, [Vk::R16_SFLOAT, Vk::R16G16_SFLOAT, Vk::R16G16B16A16_SFLOAT]),
    (Unsigned, 32, [Vk::R32_UINT, Vk::R32G32_UINT, Vk::R32G32B32A32_UINT]),
    (Signed, 32, [Vk::R32_SINT, Vk::R32G32_SINT, Vk::R32G32B32A32_SINT]),
    (Float, 32, [Vk::R32_SFLOAT, Vk::R32G32_SFLOAT, Vk::R32G32B32A32_SFLOAT]),
];

fn pairs() -> impl Iterator<Item = (Vk, Format)> {
    PLAIN.into_iter().flat_map(|(encoding, channel_bits, names)| {
        names.into_iter().zip([1, 2, 4].map(|channels| Format {
            encoding,
            channel_bits,
            channels,
            packing: Packing::Plain,
        }))
    })
}

pub fn to_vulkan(format: Format) -> Option<Vk> {
    pairs().find(|&(_, ours)| ours == format).map(|(name, _)| name)
}

/// With whether it is sRGB. Channels stay in the order that memory has them in.
pub fn from_vulkan(name: Vk) -> Option<(Format, bool)> {
    let (plain, is_srgb) = match name {
        Vk::B8G8R8A8_UNORM => (Vk::R8G8B8A8_UNORM, false),
        Vk::B8G8R8A8_SRGB | Vk::R8G8B8A8_SRGB => (Vk::R8G8B8A8_UNORM, true),
        other => (other, false),
    };
    pairs().find(|&(name, _)| name == plain).map(|(_, format)| (format, is_srgb))
}
