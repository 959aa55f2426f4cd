//! What the handle of a texture or surface points to: a [`Descriptor`], then its [`Level`]s, then for
//! sRGB the linear value of each byte, as `f32`s, then for BC6H and BC7 their tables.
//! `library/texture.h` declares the same for kernels.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};

/// As many as the widest array has.
pub const MAX_LEVELS: usize = 18;
/// The size of a `.texref` or `.surfref` variable, which is a descriptor in place.
pub const REFERENCE_BYTES: usize =
    size_of::<Descriptor>() + MAX_LEVELS * size_of::<Level>() + size_of::<[f32; 256]>() + 4 * TABLE_WORDS;
/// Two words for each of 64 partitions into two subsets and into three, then the 14 layouts of BC6H.
pub const TABLE_WORDS: usize = 256 + 14 * LAYOUT_WORDS;
/// The widths of the ends, then runs of bits until a zero.
pub const LAYOUT_WORDS: usize = 26;

/// Zeroes make a texture that is bound to nothing, and reads as zero.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Descriptor {
    /// An [`Encoding`].
    pub encoding: u32,
    /// The width of each channel.
    pub channel_bits: u32,
    /// The size of a texel.
    pub texel_bytes: u32,
    /// [`Flags`], and from [`ADDRESS_MODE_SHIFT`] each axis's [`AddressMode`] in two bits, and from
    /// [`PACKING_SHIFT`] the [`Packing`].
    pub flags: u32,
    /// What is outside the texture, as channels of its own format.
    pub border: [u32; 4],
    /// How many levels follow.
    pub levels: u32,
    /// Added to the level of detail, in 256ths of a level.
    pub level_bias: i32,
    /// The least and greatest level of detail, likewise. Both are within the levels.
    pub level_clamp: [i32; 2],
    /// From 1 to 4.
    pub channels: u32,
    /// The most samples that a read with gradients may take along a pixel's length.
    pub anisotropy: u32,
    /// Zero. Kept for naming a Vulkan image and sampler that would serve in place of the levels.
    pub image: u64,
}

/// One mip level, in plain memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Level {
    /// The pointer to the first texel.
    pub texels: u64,
    /// Bytes from one slice to the next. Layers and a cube's faces are slices too.
    pub slice_pitch: u64,
    /// Texels in a row, rows in a slice, and slices.
    pub extent: [u32; 3],
    /// Bytes from one row to the next, of texels or of compressed blocks.
    pub pitch: u32,
}

/// How channels hold their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[expect(missing_docs, reason = "the names are those of every graphics API")]
pub enum Encoding {
    Unsigned,
    Signed,
    Float,
    Unorm,
    Snorm,
}

/// How texels are stored. The other fields describe them once they are unpacked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u32)]
#[expect(missing_docs, reason = "the names are those of every graphics API")]
pub enum Packing {
    #[default]
    Plain,
    Rgb10A2,
    Bc1,
    Bc2,
    Bc3,
    Bc4,
    Bc5,
    Bc6h,
    SignedBc6h,
    Bc7,
}

/// Where the [`Packing`] is in [`Descriptor::flags`].
pub const PACKING_SHIFT: u32 = 24;

/// What a coordinate outside the texture reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum AddressMode {
    /// The border colour.
    Border,
    /// The nearest texel.
    Clamp,
    /// A copy of the texture.
    Wrap,
    /// Copies that are flipped in turn.
    Mirror,
}

/// Where the first axis's [`AddressMode`] is in [`Descriptor::flags`].
pub const ADDRESS_MODE_SHIFT: u32 = 16;

bitflags! {
    /// The switches of a [`Descriptor`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        /// Coordinates run from 0 to 1.
        const NORMALISED = 1 << 0;
        /// Neighbouring texels are blended.
        const LINEAR = 1 << 1;
        /// Neighbouring levels are blended.
        const LINEAR_LEVELS = 1 << 2;
        /// Colour channels are sRGB.
        const SRGB = 1 << 3;
        /// Filtering crosses a cube's edges.
        const SEAMLESS = 1 << 4;
        /// The slices are layers, or layers of six faces.
        const LAYERED = 1 << 5;
        /// The slices are the faces of cubes.
        const CUBE = 1 << 6;
        /// It has one axis.
        const LINE = 1 << 7;
        /// It has three.
        const VOLUME = 1 << 8;
        /// It is linear memory.
        const BUFFER = 1 << 9;
        /// It is a surface.
        const SURFACE = 1 << 10;
        /// It is a module's variable.
        const REFERENCE = 1 << 11;
        /// It is compressed, has no alpha, and gives one for it.
        const OPAQUE = 1 << 12;
    }
}

/// What some code does with texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImageUses {
    /// It reads textures.
    pub textures: bool,
    /// It reads or writes surfaces.
    pub surfaces: bool,
    /// It writes them.
    pub surface_stores: bool,
}

impl ImageUses {
    pub(crate) fn of(opcode: &str) -> Self {
        let surface_stores = matches!(opcode, "sust" | "sured");
        Self {
            textures: matches!(opcode, "tex" | "tld4"),
            surfaces: surface_stores || opcode == "suld",
            surface_stores,
        }
    }

    pub(crate) fn with(self, other: Self) -> Self {
        Self {
            textures: self.textures || other.textures,
            surfaces: self.surfaces || other.surfaces,
            surface_stores: self.surface_stores || other.surface_stores,
        }
    }
}

/// A `.texref` or `.surfref` variable of a module.
#[derive(Clone, Debug)]
pub struct Reference {
    /// As the module spells it.
    pub name: String,
    /// Of its [`REFERENCE_BYTES`], within the data segment.
    pub offset: u64,
    /// Declared `.surfref`.
    pub is_surface: bool,
}

impl Reference {
    /// The flags that it has whatever it is bound to.
    pub fn flags(&self) -> Flags {
        if self.is_surface { Flags::REFERENCE | Flags::SURFACE } else { Flags::REFERENCE }
    }

    /// Its descriptor while it is bound to nothing.
    pub fn unbound(&self) -> Vec<u8> {
        let descriptor = Descriptor { flags: self.flags().bits(), ..Descriptor::default() };
        [bytemuck::bytes_of(&descriptor), &[0; size_of::<Level>()]].concat()
    }
}
