//! Making, describing and ending arrays and mipmapped arrays.

use std::ptr::null;

use cuda_types::*;

use super::support::*;
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![limits, formats, shapes, flags, descriptors, levels, null_arguments, null_handles]
}

pub const LAYERED: u32 = CUDA_ARRAY3D_LAYERED;
pub const SURFACE: u32 = CUDA_ARRAY3D_SURFACE_LDST;
pub const CUBEMAP: u32 = CUDA_ARRAY3D_CUBEMAP;
pub const GATHER: u32 = CUDA_ARRAY3D_TEXTURE_GATHER;

/// Of 32-bit floats.
pub fn shape([width, height, depth]: [usize; 3], flags: u32) -> CUDA_ARRAY3D_DESCRIPTOR {
    CUDA_ARRAY3D_DESCRIPTOR {
        Width: width,
        Height: height,
        Depth: depth,
        Format: CU_AD_FORMAT_FLOAT,
        NumChannels: 1,
        Flags: flags,
    }
}

pub fn array(t: &Trial, extent: [usize; 3], flags: u32) -> CUarray {
    must!(t, cuArray3DCreate_v2(_, &shape(extent, flags)))
}

/// Every format but the compressed, packed and video ones, and one that is none.
pub fn sampled_formats() -> impl Iterator<Item = CUarray_format> {
    let others = [145..=191, 80..=80];
    let all = CUarray_format::ALL.iter().map(|&(format, _)| format).chain([CUarray_format(4)]);
    all.filter(move |format| !others.iter().any(|range| range.contains(&format.0)))
}

/// Each result's number, which keeps a table of them short.
pub fn codes<T>(results: impl IntoIterator<Item = Result<T, CUresult>>) -> Vec<u32> {
    results.into_iter().map(|result| result.err().map_or(0, |error| error.0)).collect()
}

pub fn try_array(t: &Trial, description: CUDA_ARRAY3D_DESCRIPTOR) -> Result<(), CUresult> {
    call!(t, cuArray3DCreate_v2(_, &description)).map(|array| must!(t, cuArrayDestroy(array)))
}

fn try_levels(t: &Trial, description: CUDA_ARRAY3D_DESCRIPTOR, levels: u32) -> Result<(), CUresult> {
    let made = call!(t, cuMipmappedArrayCreate(_, &description, levels));
    made.map(|array| must!(t, cuMipmappedArrayDestroy(array)))
}

pub fn fields(d: CUDA_ARRAY3D_DESCRIPTOR) -> impl std::fmt::Debug {
    ([d.Width, d.Height, d.Depth], d.Format, d.NumChannels, d.Flags)
}

fn limits(t: &mut Trial) {
    let _scope = Scope::new(t);
    for &(attribute, name) in CUdevice_attribute::ALL {
        if name.contains("MAXIMUM_TEXTURE") || name.contains("MAXIMUM_SURFACE") {
            see!(t, name, cuDeviceGetAttribute(_, attribute, 0));
        }
    }
    for format in [CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_FLOAT, CUarray_format(4)] {
        for channels in [0, 1, 2, 3, 4] {
            let label = format!("{channels} of {format:?}");
            see!(t, label, cuDeviceGetTexture1DLinearMaxWidth(_, format, channels, 0));
        }
    }
    see!(t, "no device", cuDeviceGetTexture1DLinearMaxWidth(_, CU_AD_FORMAT_FLOAT, 1, NO_DEVICE));
}

fn formats(t: &mut Trial) {
    let _scope = Scope::new(t);
    for format in sampled_formats() {
        let described = |channels, extent, flags| CUDA_ARRAY3D_DESCRIPTOR {
            Format: format,
            NumChannels: channels,
            ..shape(extent, flags)
        };
        let counts = codes((0..6).map(|channels| try_array(t, described(channels, [8, 8, 0], 0))));
        t.observe(format!("{format:?}, 0 to 5 channels"), &counts);
        let Some(channels) = counts.iter().position(|&code| code == 0) else { continue };
        let shapes = [
            ([8, 0, 0], 0),
            ([7, 8, 0], 0),
            ([8, 5, 0], 0),
            ([8, 8, 3], 0),
            ([8, 8, 3], LAYERED),
            ([8, 8, 6], CUBEMAP),
            ([8, 8, 0], SURFACE),
            ([8, 8, 0], GATHER),
        ];
        let made = shapes.map(|(extent, flags)| try_array(t, described(channels as u32, extent, flags)));
        t.observe(format!("{format:?}, shapes"), codes(made));
    }
}

fn shapes(t: &mut Trial) {
    let _scope = Scope::new(t);
    let mut extents =
        vec![[0, 0, 0], [0, 4, 4], [1, 0, 0], [4, 0, 3], [4, 4, 0], [4, 4, 1], [4, 4, 6], [4, 5, 6]];
    extents.extend([
        [4, 4, 7],
        [4, 4, 12],
        [4, 4, 2046],
        [4, 4, 2048],
        [4, 4, 2049],
        [4, 4, 12276],
        [4, 4, 12282],
    ]);
    for most in [16384, 32768, 65536, 131_072] {
        for n in [most, most + 1] {
            extents.extend([[n, 0, 0], [n, 0, 2], [n, 2, 0], [2, n, 0], [n, 2, 2], [2, n, 2], [2, 2, n]]);
        }
    }
    extents.extend([[1 << 32, 0, 0], [4, (1 << 32) + 4, 0], [usize::MAX; 3]]);
    let kinds = [0, LAYERED, CUBEMAP, CUBEMAP | LAYERED, GATHER, SURFACE, SURFACE | LAYERED];
    for extent in extents {
        t.observe(format!("{extent:?}"), codes(kinds.map(|flags| try_array(t, shape(extent, flags)))));
        let mipmapped = kinds.map(|flags| try_levels(t, shape(extent, flags), 2));
        t.observe(format!("{extent:?}, mipmapped"), codes(mipmapped));
    }
}

fn flags(t: &mut Trial) {
    let _scope = Scope::new(t);
    for flags in [CUDA_ARRAY3D_DEPTH_TEXTURE, CUDA_ARRAY3D_COLOR_ATTACHMENT, GATHER | SURFACE, 1 << 20] {
        t.observe(format!("{flags:#x}"), try_array(t, shape([8, 8, 0], flags)));
    }
    t.observe("gather from layers", try_array(t, shape([8, 8, 2], GATHER | LAYERED)));
    t.observe("gather from a cube", try_array(t, shape([8, 8, 6], GATHER | CUBEMAP)));
}

fn descriptors(t: &mut Trial) {
    let _scope = Scope::new(t);
    let flat = |d: CUDA_ARRAY_DESCRIPTOR| (d.Width, d.Height, d.Format, d.NumChannels);
    for (extent, flags) in
        [([5, 0, 0], 0), ([5, 3, 0], SURFACE), ([5, 3, 1], 0), ([5, 0, 2], LAYERED), ([4, 4, 6], CUBEMAP)]
    {
        let array = array(t, extent, flags);
        see!(t, format!("{extent:?}"), cuArray3DGetDescriptor_v2(_, array).map(fields));
        see!(t, format!("{extent:?}"), cuArrayGetDescriptor_v2(_, array).map(flat));
    }
    for (width, height, channels) in [(9, 0, 2), (9, 1, 4), (9, 2, 3), (0, 2, 1)] {
        let described = CUDA_ARRAY_DESCRIPTOR {
            Width: width,
            Height: height,
            Format: CU_AD_FORMAT_HALF,
            NumChannels: channels,
        };
        let made = call!(t, cuArrayCreate_v2(_, &described));
        let seen = made.and_then(|array| call!(t, cuArray3DGetDescriptor_v2(_, array)).map(fields));
        t.observe(format!("{width} by {height} by {channels}"), seen);
    }
    for format in [CU_AD_FORMAT_SNORM_INT16X4, CU_AD_FORMAT_UNORM_INT8X4] {
        let described = CUDA_ARRAY3D_DESCRIPTOR { Format: format, NumChannels: 4, ..shape([16, 8, 0], 0) };
        let array = must!(t, cuArray3DCreate_v2(_, &described));
        see!(t, format!("{format:?}"), cuArray3DGetDescriptor_v2(_, array).map(fields));
    }
}

fn levels(t: &mut Trial) {
    let _scope = Scope::new(t);
    let shapes =
        [([9, 0, 0], 0), ([9, 3, 0], SURFACE), ([3, 5, 9], 0), ([5, 2, 9], LAYERED), ([4, 4, 6], CUBEMAP)];
    for (extent, flags) in shapes {
        for count in [0, 2, 99] {
            let levels = must!(t, cuMipmappedArrayCreate(_, &shape(extent, flags), count));
            let level = |level| {
                let array = call!(t, cuMipmappedArrayGetLevel(_, levels, level))?;
                call!(t, cuArray3DGetDescriptor_v2(_, array))
                    .map(|d| [d.Width, d.Height, d.Depth, d.Flags as _])
            };
            let all: Vec<_> = (0..5).map(level).collect();
            t.observe(format!("{count} levels of {extent:?}"), all);
            see!(t, "in use", cuMipmappedArrayDestroy(levels));
        }
    }
    let levels = must!(t, cuMipmappedArrayCreate(_, &shape([8, 8, 0], 0), 2));
    let [first, again] = [1, 1].map(|level| must!(t, cuMipmappedArrayGetLevel(_, levels, level)));
    t.observe("a level has one handle", first == again);
    see!(t, "a level", cuArrayDestroy(first));
}

fn null_arguments(t: &mut Trial) {
    let scope = Scope::new(t);
    status!(t, "no description", cuArrayCreate_v2(_, null()));
    status!(t, "no description", cuArray3DCreate_v2(_, null()));
    status!(t, "no description", cuMipmappedArrayCreate(_, null(), 1));
    drop(scope);
    must!(t, cuCtxSetCurrent(CUcontext::NULL));
    status!(t, "no context", cuArray3DCreate_v2(_, &shape([4, 4, 0], 0)));
    status!(t, "no context", cuMipmappedArrayCreate(_, &shape([4, 4, 0], 0), 1));
}

fn null_handles(t: &mut Trial) {
    let _scope = Scope::new(t);
    see!(t, "null", cuArrayDestroy(CUarray::NULL));
    see!(t, "null", cuMipmappedArrayDestroy(CUmipmappedArray::NULL));
    status!(t, "null", cuArrayGetDescriptor_v2(_, CUarray::NULL));
    status!(t, "null", cuArray3DGetDescriptor_v2(_, CUarray::NULL));
    status!(t, "null", cuMipmappedArrayGetLevel(_, CUmipmappedArray::NULL, 0));
}
