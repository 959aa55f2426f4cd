//! The formats whose texels aren't plain channels: block-compressed, 10:10:10:2, and video.

use std::ptr::null;

use cuda_types::*;

use super::array::{CUBEMAP, GATHER, LAYERED, SURFACE, codes, fields, sampled_formats, try_array};
use super::array_copy::{from_host, read_array, write_array};
use super::sampling::*;
use super::support::*;
use super::texture::{Element, of_array, of_levels, of_linear, of_pitched};
use super::texture_reads::{BORDER, between_levels, level_rows};
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![
        shapes,
        layouts,
        objects,
        compressed_texels,
        compressed_geometries,
        compressed_views,
        packed,
        stored_fractions,
        planes,
        frames,
    ]
}

const PACKED: Element = (CU_AD_FORMAT_UNORM_INT_101010_2, 4);
const IMAGE: Geometry = Geometry { extent: [16, 8, 0], ..PLANE };

/// Each format that [`sampled_formats`] leaves out, with the first number of channels that it takes.
fn elements(t: &Trial) -> Vec<Element> {
    let formats = CUarray_format::ALL.iter().map(|&(format, _)| format);
    let with_channels = |format| {
        (0..6)
            .map(|channels| (format, channels))
            .find(|&element| try_array(t, IMAGE.describe(element)).is_ok())
    };
    formats
        .filter(|&format| sampled_formats().all(|plain| plain != format))
        .filter_map(with_channels)
        .collect()
}

fn is_compressed((format, _): &Element) -> bool {
    (CU_AD_FORMAT_BC1_UNORM.0..=CU_AD_FORMAT_BC7_UNORM_SRGB.0).contains(&format.0)
}

/// The bytes in a row and the rows that a copy may reach, in a small array.
fn reach(t: &Trial, array: CUarray) -> [usize; 2] {
    let source = [0; 1024];
    let fits =
        |width, rows| call!(t, cuMemcpy3D_v2(&from_host(&source, array, [width, rows, 1]))) == CUDA_SUCCESS;
    let width = (1..=1024).rfind(|&width| fits(width, 1)).unwrap_or(0);
    [width, (1..=64).rfind(|&rows| fits(width.min(16), rows)).unwrap_or(0)]
}

/// Any bytes make valid texels in these formats.
fn fill(t: &Trial, array: CUarray) -> [usize; 3] {
    let ([width, rows], slices) =
        (reach(t, array), must!(t, cuArray3DGetDescriptor_v2(_, array)).Depth.max(1));
    write_array(t, array, [width, rows, slices], &texels(PACKED.0, width * rows * slices));
    [width, rows, slices]
}

fn filled(t: &Trial, described: CUDA_ARRAY3D_DESCRIPTOR) -> CUDA_RESOURCE_DESC {
    let array = must!(t, cuArray3DCreate_v2(_, &described));
    fill(t, array);
    of_array(array)
}

fn shapes(t: &mut Trial) {
    let _scope = Scope::new(t);
    let sizes = [[16, 0, 0], [15, 8, 0], [14, 8, 0], [16, 7, 0], [16, 6, 0], [1, 1, 0], [8, 8, 3]];
    let kinds = [
        ([8, 8, 3], LAYERED),
        ([8, 0, 3], LAYERED),
        ([8, 8, 6], CUBEMAP),
        ([8, 8, 0], SURFACE),
        ([8, 8, 0], GATHER),
        ([8, 8, 0], CUDA_ARRAY3D_VIDEO_ENCODE_DECODE),
    ];
    for element in elements(t) {
        let channels = codes((0..6).map(|channels| try_array(t, IMAGE.describe((element.0, channels)))));
        let all = sizes.map(|extent| (extent, 0)).into_iter().chain(kinds);
        let made =
            all.map(|(extent, flags)| try_array(t, Geometry { extent, flags, ..PLANE }.describe(element)));
        t.observe(format!("{element:?}"), (channels, codes(made)));
    }
}

fn layouts(t: &mut Trial) {
    let _scope = Scope::new(t);
    for element in elements(t) {
        let layout = |array| (fields(must!(t, cuArray3DGetDescriptor_v2(_, array))), reach(t, array));
        let plain = call!(t, cuArray3DCreate_v2(_, &IMAGE.describe(element))).map(layout);
        let described = Geometry { extent: [40, 24, 0], ..PLANE }.describe(element);
        let levels = call!(t, cuMipmappedArrayCreate(_, &described, 9)).map(|levels| {
            (0..9)
                .flat_map(|level| call!(t, cuMipmappedArrayGetLevel(_, levels, level)))
                .map(layout)
                .collect::<Vec<_>>()
        });
        t.observe(format!("{element:?}"), plain);
        t.observe(format!("{element:?}, levels"), levels);
    }
}

fn objects(t: &mut Trial) {
    let scope = Scope::new(t);
    let device = scope.upload(&[0_u8; 4096]);
    for element in elements(t) {
        let image = of_array(must!(t, cuArray3DCreate_v2(_, &IMAGE.describe(element))));
        let texture = |resource, flags| {
            call!(
                t,
                cuTexObjectCreate(_, &resource, &CUDA_TEXTURE_DESC { flags, ..Default::default() }, null())
            )
        };
        let made = [
            texture(image, 0),
            texture(image, CU_TRSF_READ_AS_INTEGER),
            texture(image, CU_TRSF_SRGB),
            texture(of_linear(device, element, 256), 0),
            texture(of_pitched(device, element, [8, 8, 256]), 0),
            call!(t, cuSurfObjectCreate(_, &image)),
        ];
        t.observe(format!("{element:?}"), codes(made));
    }
}

/// The flags that a format's name asks for.
fn flags_of((format, _): Element) -> u32 {
    if format!("{format:?}").ends_with("SRGB") { CU_TRSF_SRGB } else { 0 }
}

fn see_reads(t: &mut Trial, bench: &Bench, element: Element, geometry: Geometry, rows: &[Row]) {
    let image = filled(t, geometry.describe(element));
    for filter in FILTERS {
        let sampler = CUDA_TEXTURE_DESC {
            borderColor: BORDER,
            ..sampler(CU_TR_ADDRESS_MODE_BORDER, filter, flags_of(element))
        };
        let read = bench.sample(&geometry.read("tex", ""), &image, &sampler, rows);
        t.digest(format!("{} of {:?}, filter {}", geometry.name, element.0, filter.0), &read);
    }
}

/// Enough random blocks to have every mode and most partitions.
fn compressed_texels(t: &mut Trial) {
    let bench = Bench::new(t);
    for element in elements(t).into_iter().filter(is_compressed) {
        see_reads(t, &bench, element, Geometry { extent: [256, 256, 0], ..PLANE }, &rows(32768, -1.0, 257.0));
    }
}

fn compressed_geometries(t: &mut Trial) {
    let bench = Bench::new(t);
    for element in [(CU_AD_FORMAT_BC1_UNORM, 4), (CU_AD_FORMAT_BC7_UNORM, 4)] {
        for geometry in
            [Geometry { extent: [12, 8, 3], ..PLANES }, Geometry { extent: [12, 8, 5], ..VOLUME }, CUBE]
        {
            see_reads(t, &bench, element, geometry, &rows(256, -6.0, 12.0));
        }
        let levels = must!(
            t,
            cuMipmappedArrayCreate(_, &Geometry { extent: [32, 16, 0], ..PLANE }.describe(element), 3)
        );
        (0..3).for_each(|level| _ = fill(t, must!(t, cuMipmappedArrayGetLevel(_, levels, level))));
        let (text, sampler) = (PLANE.read("tex.level", ", r4"), between_levels(FILTERS[1], FILTERS[1], 0));
        t.digest("levels", &bench.sample(&text, &of_levels(levels), &sampler, &level_rows(0.0, 3.0)));
    }
}

/// Arrays of words that are seen as blocks.
fn compressed_views(t: &mut Trial) {
    let bench = Bench::new(t);
    for element in
        [(CU_AD_FORMAT_UNSIGNED_INT32, 2), (CU_AD_FORMAT_UNSIGNED_INT32, 4), (CU_AD_FORMAT_SIGNED_INT32, 2)]
    {
        let image = bench.image(t, Geometry { extent: [4, 3, 0], ..PLANE }, element);
        for format in
            (CU_RES_VIEW_FORMAT_UNSIGNED_BC1.0..=CU_RES_VIEW_FORMAT_UNSIGNED_BC7.0).map(CUresourceViewFormat)
        {
            let made = [[16, 12], [4, 3], [15, 12]].map(|[width, height]| {
                let view = CUDA_RESOURCE_VIEW_DESC { format, width, height, ..Default::default() };
                call!(t, cuTexObjectCreate(_, &image, &Default::default(), &view))
            });
            let label = format!("{element:?} as {format:?}");
            t.observe(&label, codes(made));
            if let Ok(texture) = made[0] {
                t.digest(
                    label + ", read",
                    &bench.run(&PLANE.read("tex", ""), texture, &rows(256, 0.0, 16.0)),
                );
            }
        }
    }
}

fn packed(t: &mut Trial) {
    let bench = Bench::new(t);
    see_reads(t, &bench, PACKED, PLANE, &rows(1024, -1.0, 12.0));
    t.digest("stored", &stored(t, &bench, PACKED, -0.1));
}

/// The bytes that formatted stores of 256 colours leave.
fn stored(t: &Trial, bench: &Bench, element: Element, least: f32) -> Vec<u8> {
    let described = Geometry { extent: [256, 0, 0], flags: SURFACE, ..LINE }.describe(element);
    let (array, mut colours) = (must!(t, cuArray3DCreate_v2(_, &described)), rows(256, least, 1.1));
    colours.iter_mut().zip(0..).for_each(|(row, x)| row[LAYER] = x);
    let surface = must!(t, cuSurfObjectCreate(_, &of_array(array)));
    bench.run("sust.p.1d.v4.b32.zero [t, {r3}], {r0, r1, r2, r0};", surface, &colours);
    read_array(t, array, [if element == PACKED { 1024 } else { copy_extent(&described)[0] }, 1, 1])
}

fn planes(t: &mut Trial) {
    let _scope = Scope::new(t);
    status!(t, "null", cuArrayGetPlane(_, CUarray::NULL, 0));
    for element in elements(t).into_iter().chain([FLOAT4]) {
        let array = must!(t, cuArray3DCreate_v2(_, &IMAGE.describe(element)));
        let found = [0, 1, 2, 3].map(|index| call!(t, cuArrayGetPlane(_, array, index)));
        t.observe(format!("{element:?}"), codes(found));
    }
}

fn stored_fractions(t: &mut Trial) {
    let bench = Bench::new(t);
    for format in [
        CU_AD_FORMAT_UNORM_INT8X4,
        CU_AD_FORMAT_UNORM_INT16X4,
        CU_AD_FORMAT_SNORM_INT8X4,
        CU_AD_FORMAT_SNORM_INT16X4,
    ] {
        t.digest(format!("{format:?}"), &stored(t, &bench, (format, 4), -1.1));
    }
}

fn frames(t: &mut Trial) {
    let bench = Bench::new(t);
    let frame = Geometry { flags: CUDA_ARRAY3D_VIDEO_ENCODE_DECODE | SURFACE, ..IMAGE };
    let known: Vec<_> = elements(t).into_iter().map(|(format, _)| format).chain(sampled_formats()).collect();
    for &(format, name) in CUarray_format::ALL.iter().filter(|(format, _)| !known.contains(format)) {
        let counts = codes((0..6).map(|channels| try_array(t, frame.describe((format, channels)))));
        let element = (format, counts.iter().position(|&code| code == 0).expect("a count fits") as u32);
        let shapes = [
            ([16, 0, 0], 0),
            ([15, 8, 0], 0),
            ([16, 7, 0], 0),
            ([16, 8, 2], 0),
            ([16, 8, 2], LAYERED),
            ([8, 8, 6], CUBEMAP),
        ];
        let made = shapes.map(|(extent, flags)| {
            try_array(t, Geometry { extent, flags: frame.flags | flags, ..frame }.describe(element))
        });
        let levels = call!(t, cuMipmappedArrayCreate(_, &frame.describe(element), 2)).map(drop);
        t.observe(name, (counts, codes(made), levels));

        let whole = must!(t, cuArray3DCreate_v2(_, &frame.describe(element)));
        let planes: Vec<_> = (0..4).flat_map(|index| call!(t, cuArrayGetPlane(_, whole, index))).collect();
        planes.iter().for_each(|&plane| _ = fill(t, plane));
        for array in planes.into_iter().chain([whole]) {
            let surface = call!(t, cuSurfObjectCreate(_, &of_array(array))).map(drop);
            let clamped = sampler(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT, 0);
            let texture = call!(t, cuTexObjectCreate(_, &of_array(array), &clamped, null()));
            let described = fields(must!(t, cuArray3DGetDescriptor_v2(_, array)));
            t.observe(name, (described, reach(t, array), surface, texture.map(drop)));
            if let Ok(texture) = texture {
                t.digest(name, &bench.run(&PLANE.read("tex", ""), texture, &rows(64, 0.0, 8.0)));
            }
        }
        see!(t, name, cuArrayDestroy(whole));
    }
}
