//! Arrays and mipmapped arrays.

mod copy;
pub mod format;
pub mod limits;
mod video;

use std::sync::Arc;

use cuda_types::*;
use vkcuda::internal::texture::{self, Flags};

pub use self::copy::*;
use crate::argument::Out;
use crate::context::Context;
use crate::failure::{Result, invalid, require, unsupported, valid};
use crate::handles;

const ORDINARY_FLAGS: u32 = CUDA_ARRAY3D_LAYERED
    | CUDA_ARRAY3D_SURFACE_LDST
    | CUDA_ARRAY3D_CUBEMAP
    | CUDA_ARRAY3D_TEXTURE_GATHER
    | CUDA_ARRAY3D_VIDEO_ENCODE_DECODE;

pub struct Array {
    pub handle: CUarray,
    pub inner: texture::Array,
    pub description: CUDA_ARRAY3D_DESCRIPTOR,
    /// It ends with its mipmapped array or its frame.
    is_part: bool,
    /// A video frame that has these is reached only through them.
    planes: Vec<CUarray>,
}

handle_to!(CUarray => Array, else CUDA_ERROR_INVALID_HANDLE);

pub struct MipmappedArray {
    pub handle: CUmipmappedArray,
    /// All the levels as one array, whose handle names nothing.
    pub whole: Arc<Array>,
    levels: Vec<CUarray>,
}

handle_to!(CUmipmappedArray => MipmappedArray, else CUDA_ERROR_INVALID_HANDLE);

/// NVIDIA's driver reads only the low half of each side.
fn narrowed(description: CUDA_ARRAY3D_DESCRIPTOR) -> CUDA_ARRAY3D_DESCRIPTOR {
    let [Width, Height, Depth] =
        [description.Width, description.Height, description.Depth].map(|side| side as u32 as usize);
    CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, ..description }
}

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
        Self {
            handle: CUarray::NULL,
            inner,
            description: narrowed(description),
            is_part: false,
            planes: Vec::new(),
        }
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
        let CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, Format, NumChannels, Flags: flags } =
            narrowed(*description);
        if flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING) != 0 {
            return unsupported("sparse arrays or deferred mapping");
        }
        let format = format::format(Format, NumChannels)?;
        valid(flags & !ORDINARY_FLAGS == 0 && limits::allows([Width, Height, Depth], flags, mipmapped))?;
        if format.is_compressed() {
            valid(Height > 0)?;
            require(flags & CUDA_ARRAY3D_SURFACE_LDST == 0, CUDA_ERROR_NOT_SUPPORTED)?;
        }
        let mut kind = Flags::empty();
        kind.set(Flags::LAYERED, flags & CUDA_ARRAY3D_LAYERED != 0);
        kind.set(Flags::CUBE, flags & CUDA_ARRAY3D_CUBEMAP != 0);
        kind.set(Flags::VOLUME, Depth > 0 && kind.is_empty());
        kind.set(Flags::LINE, Height == 0);
        kind.set(Flags::OPAQUE, format.is_compressed() && format.channels < 4);
        Ok((format, [Width, Height, Depth].map(|side| side.max(1) as u32), kind))
    }

    fn level(&self, index: usize, handle: CUarray) -> Self {
        let (inner, mut description) = (self.inner.level(index), self.description);
        let sides = [&mut description.Width, &mut description.Height, &mut description.Depth];
        for (side, length) in sides.into_iter().zip(inner.image().levels[0].extent) {
            *side = (*side).min(length as usize);
        }
        Self { handle, inner, description, is_part: true, planes: Vec::new() }
    }

    /// As [`find`](Self::find), for the calls that reach texels. They take a bad handle for a bad value.
    pub fn named(handle: CUarray) -> Result<Arc<Self>> {
        Self::find(handle).ok().filter(|array| array.planes.is_empty()).map_or_else(invalid, Ok)
    }

    pub fn is_frame(&self) -> bool {
        video::Layout::of(self.description.Format).is_some()
    }

    pub fn element_bytes(&self) -> usize {
        self.inner.image().format.element_bytes() as usize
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
    let array = match video::Layout::of(description.Format) {
        Some(layout) => return out.set(create_frame(&context, description, &layout)?),
        None => Array::new(&context, description, None)?,
    };
    out.set(handles::create(context.as_owner(), |handle| Array { handle: CUarray(handle), ..array }).handle)
}

fn create_frame(
    context: &Context,
    description: &CUDA_ARRAY3D_DESCRIPTOR,
    layout: &video::Layout,
) -> Result<CUarray> {
    valid(layout.allows(description))?;
    let mut planes: Vec<_> =
        layout.describe(description).map(|plane| Array::new(context, &plane, None)).collect::<Result<_>>()?;
    let inner = planes[0].inner.clone();
    if planes.len() == 1 {
        planes.clear();
    }
    let frame = handles::create(context.as_owner(), |handle| Array {
        handle: CUarray(handle),
        inner,
        description: *description,
        is_part: false,
        planes: planes.iter().map(|_| CUarray(handles::reserve())).collect(),
    });
    for (plane, &handle) in planes.into_iter().zip(&frame.planes) {
        handles::insert(handle.0, Some(frame.handle.0), Arc::new(Array { handle, is_part: true, ..plane }));
    }
    Ok(frame.handle)
}

pub fn cuArrayGetPlane(out: Out<CUarray>, array: Arc<Array>, index: u32) -> Result {
    out.set(*array.planes.get(index as usize).ok_or(CUDA_ERROR_INVALID_VALUE)?)
}

pub fn cuArrayDestroy(array: Arc<Array>) -> Result {
    if !array.is_part {
        array.planes.iter().chain([&array.handle]).for_each(|handle| handles::remove(handle.0));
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
