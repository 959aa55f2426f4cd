//! Arrays and mipmapped arrays.

mod copy;
pub mod format;
pub mod limits;

use std::sync::Arc;

use cuda_types::*;
use vkcuda::internal::texture::{self, Flags};

pub use self::copy::*;
use crate::argument::Out;
use crate::context::Context;
use crate::failure::{Result, invalid, unsupported, valid};
use crate::handles;

const ORDINARY_FLAGS: u32 =
    CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_CUBEMAP | CUDA_ARRAY3D_TEXTURE_GATHER;

pub struct Array {
    pub handle: CUarray,
    pub inner: texture::Array,
    pub description: CUDA_ARRAY3D_DESCRIPTOR,
    /// It ends with its mipmapped array.
    is_level: bool,
}

handle_to!(CUarray => Array, else CUDA_ERROR_INVALID_HANDLE);

pub struct MipmappedArray {
    pub handle: CUmipmappedArray,
    /// All the levels as one array, whose handle names nothing.
    pub whole: Arc<Array>,
    levels: Vec<CUarray>,
}

handle_to!(CUmipmappedArray => MipmappedArray, else CUDA_ERROR_INVALID_HANDLE);

impl Array {
    /// `levels` is `None` for an array that isn't mipmapped.
    fn new(context: &Context, description: &CUDA_ARRAY3D_DESCRIPTOR, levels: Option<u32>) -> Result<Self> {
        let (format, extent, kind) = Self::shape(description, levels.is_some())?;
        Ok(Self::unnamed(
            texture::Array::new(&context.inner, format, extent, kind, levels.unwrap_or(1))?,
            *description,
        ))
    }

    pub fn unnamed(inner: texture::Array, description: CUDA_ARRAY3D_DESCRIPTOR) -> Self {
        Self { handle: CUarray::NULL, inner, description, is_level: false }
    }

    /// An array that no CUDA description came with.
    pub fn describing(inner: texture::Array) -> Result<Self> {
        let texture::Image { format, kind, ref levels } = *inner.image();
        let [width, height, slices] = levels[0].extent.map(|side| side as usize);
        let flag = |ours, cudas| if kind.contains(ours) { cudas } else { 0 };
        let description = CUDA_ARRAY3D_DESCRIPTOR {
            Width: width,
            Height: if kind.contains(Flags::LINE) { 0 } else { height },
            Depth: if kind.intersects(Flags::VOLUME | Flags::LAYERED | Flags::CUBE) { slices } else { 0 },
            Format: format::name(format)?,
            NumChannels: format.channels,
            Flags: CUDA_ARRAY3D_SURFACE_LDST
                | flag(Flags::LAYERED, CUDA_ARRAY3D_LAYERED)
                | flag(Flags::CUBE, CUDA_ARRAY3D_CUBEMAP),
        };
        Ok(Self::unnamed(inner, description))
    }

    /// The format, extent and kind of a checked description.
    pub fn shape(
        description: &CUDA_ARRAY3D_DESCRIPTOR,
        mipmapped: bool,
    ) -> Result<(texture::Format, [u32; 3], Flags)> {
        let &CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, Format, NumChannels, Flags: flags } =
            description;
        if flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING | CUDA_ARRAY3D_VIDEO_ENCODE_DECODE)
            != 0
        {
            return unsupported("sparse arrays, deferred mapping or arrays for video");
        }
        let format = format::format(Format, NumChannels)?;
        valid(flags & !ORDINARY_FLAGS == 0 && limits::allows([Width, Height, Depth], flags, mipmapped))?;
        let mut kind = Flags::empty();
        kind.set(Flags::LAYERED, flags & CUDA_ARRAY3D_LAYERED != 0);
        kind.set(Flags::CUBE, flags & CUDA_ARRAY3D_CUBEMAP != 0);
        kind.set(Flags::VOLUME, Depth > 0 && kind.is_empty());
        kind.set(Flags::LINE, Height == 0);
        Ok((format, [Width, Height, Depth].map(|side| side.max(1) as u32), kind))
    }

    fn level(&self, index: usize, handle: CUarray) -> Self {
        let (inner, mut description) = (self.inner.level(index), self.description);
        let sides = [&mut description.Width, &mut description.Height, &mut description.Depth];
        for (side, length) in sides.into_iter().zip(inner.image().levels[0].extent) {
            *side = (*side).min(length as usize);
        }
        Self { handle, inner, description, is_level: true }
    }

    /// As [`find`](Self::find), for the calls that take a bad handle for a bad value.
    pub fn named(handle: CUarray) -> Result<Arc<Self>> {
        Self::find(handle).or_else(|_| invalid())
    }

    pub fn texel_bytes(&self) -> usize {
        self.inner.image().format.texel_bytes() as usize
    }
}

impl MipmappedArray {
    /// Gives it a handle, and one for each level.
    pub fn create(context: &Context, whole: Array) -> CUmipmappedArray {
        let whole = Arc::new(whole);
        let levels = whole.inner.image().levels.iter().map(|_| CUarray(handles::reserve())).collect();
        let array = |handle| Self { handle: CUmipmappedArray(handle), whole, levels };
        let array = handles::create(context.as_owner(), array);
        for (index, &level) in array.levels.iter().enumerate() {
            handles::insert(level.0, Some(array.handle.0), Arc::new(array.whole.level(index, level)));
        }
        array.handle
    }
}

pub fn cuArrayCreate_v2(out: Out<CUarray>, description: &CUDA_ARRAY_DESCRIPTOR) -> Result {
    let &CUDA_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels } = description;
    cuArray3DCreate_v2(
        out,
        &CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth: 0, Format, NumChannels, Flags: 0 },
    )
}

pub fn cuArray3DCreate_v2(out: Out<CUarray>, description: &CUDA_ARRAY3D_DESCRIPTOR) -> Result {
    let context = Context::current()?;
    let array = Array::new(&context, description, None)?;
    out.set(handles::create(context.as_owner(), |handle| Array { handle: CUarray(handle), ..array }).handle)
}

pub fn cuArrayDestroy(array: Arc<Array>) -> Result {
    if !array.is_level {
        handles::remove(array.handle.0);
    }
    Ok(())
}

pub fn cuArrayGetDescriptor_v2(out: Out<CUDA_ARRAY_DESCRIPTOR>, array: Arc<Array>) -> Result {
    let CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Format, NumChannels, .. } = array.description;
    out.set(CUDA_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels })
}

pub fn cuArray3DGetDescriptor_v2(out: Out<CUDA_ARRAY3D_DESCRIPTOR>, array: Arc<Array>) -> Result {
    out.set(array.description)
}

pub fn cuMipmappedArrayCreate(
    out: Out<CUmipmappedArray>,
    description: &CUDA_ARRAY3D_DESCRIPTOR,
    count: u32,
) -> Result {
    let context = Context::current()?;
    out.set(MipmappedArray::create(&context, Array::new(&context, description, Some(count))?))
}

pub fn cuMipmappedArrayGetLevel(out: Out<CUarray>, array: Arc<MipmappedArray>, level: u32) -> Result {
    out.set(*array.levels.get(level as usize).ok_or(CUDA_ERROR_INVALID_VALUE)?)
}

pub fn cuMipmappedArrayDestroy(array: Arc<MipmappedArray>) -> Result {
    handles::remove_with_owned(array.handle.0);
    Ok(())
}
