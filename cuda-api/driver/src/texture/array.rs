//! Arrays: texels in device memory, row after row and level after level.

use std::sync::Arc;

use ptx_to_spirv::abi::texture::{Flags, Level};

use super::{Format, Image, Owned};
use crate::context::Context;
use crate::interop::Mirror;
use crate::memory::Allocation;
use crate::transfer::Strided;
use crate::{Error, Result};

/// Any texel can then be read in one access.
const LEVEL_ALIGNMENT: u64 = 16;

/// A handle to some levels of an array. The memory goes when the last handle has, and the work under way is done.
#[derive(Clone)]
pub struct Array {
    /// The image of someone else's that the memory is a copy of.
    _mirror: Option<Arc<Mirror>>,
    memory: Arc<Owned>,
    image: Image,
}

impl Array {
    /// `extent` is texels in a row, rows and slices. `kind` says whether the slices are layers or faces, which
    /// every level has all of. There are never more levels than it takes to reach one texel.
    pub fn new(
        context: &Context,
        format: Format,
        extent: [u32; 3],
        kind: Flags,
        levels: u32,
    ) -> Result<Self> {
        if extent.contains(&0) {
            return Err(Error::invalid("an array can't be empty"));
        }
        let shrinking = if kind.contains(Flags::VOLUME) { 3 } else { 2 };
        let longest = extent[..shrinking].iter().fold(1, |longest, &side| side.max(longest));
        let mut size = 0;
        let lay_out = |level| {
            let extent =
                std::array::from_fn(|axis| (extent[axis] >> if axis < shrinking { level } else { 0 }).max(1));
            let [pitch, rows, slices] = format.copy_extent(extent);
            let texels = size;
            size += (pitch * rows * slices).next_multiple_of(LEVEL_ALIGNMENT);
            Level { texels, slice_pitch: pitch * rows, extent, pitch: pitch as u32 }
        };
        let mut levels: Vec<Level> = (0..levels.clamp(1, longest.ilog2() + 1)).map(lay_out).collect();
        let memory = Owned::new(context, size)?;
        levels.iter_mut().for_each(|level| level.texels += memory.pointer());
        Ok(Self { _mirror: None, memory: Arc::new(memory), image: Image { format, kind, levels } })
    }

    /// Levels that someone else has laid out in `allocation`.
    pub(crate) fn over(
        context: &Context,
        allocation: Arc<Allocation>,
        format: Format,
        kind: Flags,
        levels: Vec<Level>,
    ) -> Self {
        let memory = Arc::new(Owned { context: context.clone(), allocation });
        Self { _mirror: None, memory, image: Image { format, kind, levels } }
    }

    /// Makes a new array stand for an image of the same shape.
    pub(crate) fn mirroring(self, image: vk_backend::Image, writable: bool) -> Self {
        let Owned { context, allocation } = &*self.memory;
        let storage = allocation.storage().expect("the driver's own allocations have storage");
        Self {
            _mirror: Some(Mirror::new(context.gpu(), image, storage, &self.image.levels, writable)),
            ..self
        }
    }

    pub fn image(&self) -> &Image {
        &self.image
    }

    /// One level, as an array that shares this one's memory.
    pub fn level(&self, index: usize) -> Self {
        let mut level = self.clone();
        level.image.levels = vec![self.image.levels[index]];
        level
    }

    /// The first level's bytes in a row, rows in a slice, and slices.
    pub fn copy_extent(&self) -> [u64; 3] {
        self.image.format.copy_extent(self.image.levels[0].extent)
    }

    /// Where a box of the first level is. Both arguments count bytes, rows and slices.
    pub fn region(&self, origin: [u64; 3], extent: [u64; 3]) -> Result<Strided> {
        let whole = self.copy_extent();
        if (0..3).any(|axis| origin[axis].saturating_add(extent[axis]) > whole[axis]) {
            return Err(Error::invalid(format!("{extent:?} at {origin:?} is outside an array of {whole:?}")));
        }
        let format = self.image.format;
        if format.is_compressed() && !(origin[0] | extent[0]).is_multiple_of(format.element_bytes().into()) {
            return Err(Error::invalid("a copy can't take part of a compressed block"));
        }
        let (Level { texels, slice_pitch, pitch, .. }, [x, y, z]) = (self.image.levels[0], origin);
        let pitch = u64::from(pitch);
        Ok(Strided { pointer: texels + z * slice_pitch + y * pitch + x, pitch, slice_pitch })
    }
}
