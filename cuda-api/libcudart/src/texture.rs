//! Texture and surface objects.

use std::mem::offset_of;
use std::ptr::{from_ref, null};

use cuda_types::*;

use crate::array::{ChannelFormat, Shape};
use crate::error::{INVALID_FILTER, INVALID_NORMALISATION};
use crate::exports::{In, Out, Outcome, Result, ask, require};

/// A view is the driver's, without its reserved end.
type View = CUDA_RESOURCE_VIEW_DESC;
const VIEW_BYTES: usize = offset_of!(View, reserved);

/// CUDA 11 has the last field only in its `_v2` functions.
const SAMPLING_BYTES: usize =
    if cfg!(since_12) { size_of::<Sampling>() } else { offset_of!(Sampling, seamless) };

exports! { in_context |cuda|
    cudaCreateTextureObject(
        out: *mut CUtexObject, resource: In<Resource>, sampling: In<Sampling>, view: In<View>,
    ) => create(cuda, out, resource.get()?, sampling.prefix(SAMPLING_BYTES)?, view);
    #[cfg(not(since_12))]
    cudaCreateTextureObject_v2(
        out: *mut CUtexObject, resource: In<Resource>, sampling: In<Sampling>, view: In<View>,
    ) => create(cuda, out, resource.get()?, sampling.get()?, view);
    cudaDestroyTextureObject(texture: CUtexObject) = cuTexObjectDestroy;
    cudaGetTextureObjectResourceDesc(out: Out<Resource>, texture: CUtexObject)
        => out.set(Resource::from_driver(&ask(|found| cuda.cuTexObjectGetResourceDesc(found, texture))?)?);
    cudaGetTextureObjectTextureDesc(out: Out<Sampling>, texture: CUtexObject)
        => out.set_prefix(Sampling::of(cuda, texture)?, SAMPLING_BYTES);
    #[cfg(not(since_12))]
    cudaGetTextureObjectTextureDesc_v2(out: Out<Sampling>, texture: CUtexObject)
        => out.set(Sampling::of(cuda, texture)?);
    cudaGetTextureObjectResourceViewDesc(out: Out<View>, texture: CUtexObject)
        => out.set_prefix(ask(|view| cuda.cuTexObjectGetResourceViewDesc(view, texture))?, VIEW_BYTES);

    cudaCreateSurfaceObject(out: *mut CUsurfObject, resource: In<Resource>)
        => cuda.cuSurfObjectCreate(out, &resource.get()?.to_driver()?);
    cudaDestroySurfaceObject(surface: CUsurfObject) = cuSurfObjectDestroy;
    cudaGetSurfaceObjectResourceDesc(out: Out<Resource>, surface: CUsurfObject)
        => out.set(Resource::from_driver(&ask(|found| cuda.cuSurfObjectGetResourceDesc(found, surface))?)?);
}

unsafe fn create(
    cuda: &Driver,
    out: *mut CUtexObject,
    resource: Resource,
    sampling: Sampling,
    view: In<View>,
) -> Result {
    let view = (!view.is_null()).then(|| view.prefix(VIEW_BYTES)).transpose()?;
    // A view may have a format of its own.
    if view.is_none_or(|view| view.format == CU_RES_VIEW_FORMAT_NONE) {
        sampling.check(resource.channels(cuda)?)?;
    }
    let view = view.as_ref().map_or(null(), from_ref);
    cuda.cuTexObjectCreate(out, &resource.to_driver()?, &sampling.to_driver(), view).check()
}

/// `cudaResourceDesc`, without its reserved end. The members of its union all start as this does.
#[derive(Clone, Copy)]
#[repr(C)]
struct Resource {
    kind: CUresourcetype,
    /// An array, or the start of the memory.
    handle: usize,
    channels: ChannelFormat,
    /// In bytes for linear memory, in texels for pitched.
    width: usize,
    height: usize,
    pitch: usize,
}

impl Resource {
    unsafe fn channels(self, cuda: &Driver) -> Result<ChannelFormat> {
        let array = match self.kind {
            CU_RESOURCE_TYPE_ARRAY => CUarray(self.handle),
            CU_RESOURCE_TYPE_MIPMAPPED_ARRAY => {
                ask(|level| cuda.cuMipmappedArrayGetLevel(level, CUmipmappedArray(self.handle), 0))?
            }
            CU_RESOURCE_TYPE_LINEAR | CU_RESOURCE_TYPE_PITCH2D => return Ok(self.channels),
            _ => return Err(CUDA_ERROR_INVALID_VALUE),
        };
        Ok(Shape::of(cuda, array)?.channels)
    }

    fn to_driver(self) -> Result<CUDA_RESOURCE_DESC> {
        let Self { kind, handle, channels, width, height, pitch: pitchInBytes } = self;
        let (mut resource, devPtr) =
            (CUDA_RESOURCE_DESC { resType: kind, ..Default::default() }, handle as u64);
        match kind {
            CU_RESOURCE_TYPE_ARRAY => resource.res.array.hArray = CUarray(handle),
            CU_RESOURCE_TYPE_MIPMAPPED_ARRAY => {
                resource.res.mipmap.hMipmappedArray = CUmipmappedArray(handle)
            }
            CU_RESOURCE_TYPE_LINEAR => {
                let (format, numChannels) = channels.to_driver()?;
                resource.res.linear =
                    CUDA_RESOURCE_DESC_linear { devPtr, format, numChannels, sizeInBytes: width };
            }
            CU_RESOURCE_TYPE_PITCH2D => {
                let (format, numChannels) = channels.to_driver()?;
                resource.res.pitch2D =
                    CUDA_RESOURCE_DESC_pitch2D { devPtr, format, numChannels, width, height, pitchInBytes };
            }
            _ => return Err(CUDA_ERROR_INVALID_VALUE),
        }
        Ok(resource)
    }

    unsafe fn from_driver(resource: &CUDA_RESOURCE_DESC) -> Result<Self> {
        // The driver's members start alike too, and what a shorter one lacks is zero.
        let (kind, found) = (resource.resType, resource.res.pitch2D);
        let channels = match kind {
            CU_RESOURCE_TYPE_ARRAY | CU_RESOURCE_TYPE_MIPMAPPED_ARRAY => std::mem::zeroed(),
            _ => ChannelFormat::from_driver(found.format, found.numChannels)?,
        };
        let (handle, pitch) = (found.devPtr as usize, found.pitchInBytes);
        Ok(Self { kind, handle, channels, width: found.width, height: found.height, pitch })
    }
}

/// `cudaTextureDesc`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Sampling {
    pub address_modes: [CUaddress_mode; 3],
    pub filter: CUfilter_mode,
    pub normalised_reads: i32,
    pub srgb: i32,
    pub border: [f32; 4],
    pub normalised_coordinates: i32,
    pub max_anisotropy: u32,
    pub level_filter: CUfilter_mode,
    pub level_bias: f32,
    pub min_level: f32,
    pub max_level: f32,
    pub exact_trilinear: i32,
    pub seamless: i32,
}

impl Sampling {
    pub fn check(&self, channels: ChannelFormat) -> Result {
        let (normalised, narrow) = (self.normalised_reads != 0, channels.bits[0] <= 16);
        let gives_floats = !channels.is_integer() || (normalised && narrow);
        require(gives_floats || self.filter != CU_TR_FILTER_MODE_LINEAR, INVALID_FILTER)?;
        require(narrow || !normalised, INVALID_NORMALISATION)
    }

    pub fn to_driver(self) -> CUDA_TEXTURE_DESC {
        let flag = |set: bool, flag| if set { flag } else { 0 };
        CUDA_TEXTURE_DESC {
            addressMode: self.address_modes,
            filterMode: self.filter,
            flags: flag(self.normalised_reads == 0, CU_TRSF_READ_AS_INTEGER)
                | flag(self.normalised_coordinates != 0, CU_TRSF_NORMALIZED_COORDINATES)
                | flag(self.srgb != 0, CU_TRSF_SRGB)
                | flag(self.exact_trilinear != 0, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION)
                | flag(self.seamless != 0, CU_TRSF_SEAMLESS_CUBEMAP),
            maxAnisotropy: self.max_anisotropy,
            mipmapFilterMode: self.level_filter,
            mipmapLevelBias: self.level_bias,
            minMipmapLevelClamp: self.min_level,
            maxMipmapLevelClamp: self.max_level,
            borderColor: self.border,
            reserved: [0; 12],
        }
    }

    unsafe fn of(cuda: &Driver, texture: CUtexObject) -> Result<Self> {
        let found = ask(|found| cuda.cuTexObjectGetTextureDesc(found, texture))?;
        let has = |flag| i32::from(found.flags & flag != 0);
        Ok(Self {
            address_modes: found.addressMode,
            filter: found.filterMode,
            normalised_reads: 1 - has(CU_TRSF_READ_AS_INTEGER),
            srgb: has(CU_TRSF_SRGB),
            border: found.borderColor,
            normalised_coordinates: has(CU_TRSF_NORMALIZED_COORDINATES),
            max_anisotropy: found.maxAnisotropy,
            level_filter: found.mipmapFilterMode,
            level_bias: found.mipmapLevelBias,
            min_level: found.minMipmapLevelClamp,
            max_level: found.maxMipmapLevelClamp,
            exact_trilinear: has(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
            seamless: has(CU_TRSF_SEAMLESS_CUBEMAP),
        })
    }
}
