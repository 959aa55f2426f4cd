//! What `tex` and `tld4` give, for every geometry, address mode, filter and format.

use std::ptr::null;

use cuda_types::*;

use super::array::{GATHER, sampled_formats};
use super::sampling::*;
use super::texture::{of_linear, of_pitched};
use crate::random::Random;
use crate::{Case, Tolerance, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![
        address_modes,
        odd_coordinates,
        formats,
        filtered_formats,
        any_floats,
        odd_floats,
        borders,
        cubes,
        offsets,
        integer_coordinates,
        linear_memory,
        pitched_memory,
        half_results,
        gathers,
        levels,
        levels_of_detail,
        gradients,
        anisotropy,
        depth_operands,
        views,
    ]
}

const CLAMP: CUaddress_mode = CU_TR_ADDRESS_MODE_CLAMP;
const LINEAR: CUfilter_mode = CU_TR_FILTER_MODE_LINEAR;
const POINT: CUfilter_mode = CU_TR_FILTER_MODE_POINT;
pub const BORDER: [f32; 4] = [0.25, 0.625, -0.375, 1.5];

/// Each address mode with each filter, in both kinds of coordinate.
fn samplers() -> impl Iterator<Item = (String, CUDA_TEXTURE_DESC)> {
    (0..16).map(|index| {
        let (mode, filter, flags) =
            (CUaddress_mode(index & 3), CUfilter_mode(index >> 2 & 1), index >> 3 << 1);
        let label = format!("mode {}, filter {}, flags {flags}", mode.0, filter.0);
        (label, CUDA_TEXTURE_DESC { borderColor: BORDER, ..sampler(mode, filter, flags) })
    })
}

/// Coordinates in and around a texture of the usual size.
fn around(sampler: &CUDA_TEXTURE_DESC) -> Vec<Row> {
    if sampler.flags & NORMALISED == 0 { rows(256, -2.0, 15.0) } else { rows(256, -1.2, 2.2) }
}

fn see_samplers(t: &mut Trial, bench: &Bench, name: &str, text: &str, image: &CUDA_RESOURCE_DESC) {
    for (label, sampler) in samplers() {
        t.digest(format!("{name}, {label}"), &bench.sample(text, image, &sampler, &around(&sampler)));
    }
}

fn address_modes(t: &mut Trial) {
    let bench = Bench::new(t);
    for geometry in [LINE, PLANE, VOLUME, LINES, PLANES] {
        let image = bench.image(t, geometry, FLOAT4);
        see_samplers(t, &bench, geometry.name, &geometry.read("tex", ""), &image);
    }
    let mixed = CUDA_TEXTURE_DESC {
        addressMode: [2, 0, 3].map(CUaddress_mode),
        ..sampler(CLAMP, LINEAR, NORMALISED)
    };
    let image = bench.image(t, VOLUME, FLOAT4);
    t.digest("a mode for each axis", &bench.sample(&VOLUME.read("tex", ""), &image, &mixed, &around(&mixed)));
}

fn odd_coordinates(t: &mut Trial) {
    let bench = Bench::new(t);
    let image = bench.image(t, LINE, FLOAT4);
    let odd = [0.0, 1.0, 0.5, 2.0, 13.0, 1e-40, 1e-10, 0.99999994, 300.7, 1e30, f32::INFINITY, f32::NAN];
    let rows: Vec<Row> = odd.iter().flat_map(|&x| [x, -x]).map(|x| [x.to_bits(); 16]).collect();
    for (label, sampler) in samplers() {
        t.digest(label, &bench.sample(&LINE.read("tex", ""), &image, &sampler, &rows));
    }
}

/// An image of each format, with each number of channels.
fn images(t: &Trial, bench: &Bench, geometry: Geometry) -> Vec<(String, CUDA_RESOURCE_DESC)> {
    let elements = sampled_formats().flat_map(|format| (1..5).map(move |channels| (format, channels)));
    let exists = |&element: &_| call!(t, cuArray3DCreate_v2(_, &geometry.describe(element))).is_ok();
    elements
        .filter(exists)
        .map(|element| (format!("{element:?}"), bench.image(t, geometry, element)))
        .collect()
}

/// Reads the image with each of these flags that it may have.
fn see_flags(t: &mut Trial, bench: &Bench, geometry: Geometry, filter: CUfilter_mode, rows: &[Row]) {
    for (name, image) in images(t, bench, geometry) {
        for flags in [0, CU_TRSF_READ_AS_INTEGER, CU_TRSF_SRGB] {
            let sampler = CUDA_TEXTURE_DESC {
                borderColor: BORDER,
                ..sampler(CU_TR_ADDRESS_MODE_BORDER, filter, flags)
            };
            if let Ok(texture) = call!(t, cuTexObjectCreate(_, &image, &sampler, null())) {
                let label = format!("{} {name}, flags {flags}, filter {}", geometry.name, filter.0);
                t.digest(label, &bench.run(&geometry.read("tex", ""), texture, rows));
            }
        }
    }
}

fn formats(t: &mut Trial) {
    let bench = Bench::new(t);
    see_flags(t, &bench, PLANE, POINT, &rows(256, -0.5, 11.0));
}

fn filtered_formats(t: &mut Trial) {
    let bench = Bench::new(t);
    see_flags(t, &bench, PLANE, LINEAR, &rows(256, -0.5, 11.0));
    see_flags(t, &bench, VOLUME, LINEAR, &rows(256, 0.0, 5.5));
}

/// Floats with all their digits, whose blends are rounded.
fn any_floats(t: &mut Trial) {
    let bench = Bench::new(t);
    let contents = |_, bytes| bytemuck::cast_slice(&Random::new(1).floats(bytes / 4)).to_vec();
    for geometry in [LINE, PLANE, VOLUME] {
        let image = bench.levels(t, geometry.describe(FLOAT4), 1, contents);
        let read = bench.sample(
            &geometry.read("tex", ""),
            &image,
            &sampler(CLAMP, LINEAR, NORMALISED),
            &rows(256, 0.0, 1.0),
        );
        t.digest(geometry.name, &read);
    }
}

/// Texels of every size, then ones that are tiny, huge or no number, blended across slices and levels too.
fn odd_floats(t: &mut Trial) {
    let bench = Bench::new(t);
    let odd =
        [0, 0, 1, 0x0080_0400, 0x3f80_3c00, 0x3f80_3c00, 0x7f7f_7bff, 0x7f7f_7bff, 0x7f80_7c00, 0x7fc0_7e01];
    let any = |random: &mut Random| random.u32() & 0xbfff_bfff | 0x3000_0000;
    let rare =
        |random: &mut Random| odd[random.below(odd.len() as u32) as usize] | random.u32() & 0x8000_8000;
    for (name, word) in [("any", &any as &dyn Fn(&mut Random) -> u32), ("odd", &rare)] {
        let contents = |level: u32, bytes: usize| {
            let mut random = Random::new(level.into());
            std::iter::repeat_with(|| word(&mut random).to_le_bytes()).flatten().take(bytes).collect()
        };
        for format in
            [CU_AD_FORMAT_FLOAT, CU_AD_FORMAT_HALF, CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_SIGNED_INT32]
        {
            for geometry in [PLANE, VOLUME] {
                let image = bench.levels(t, geometry.describe((format, 4)), 2, contents);
                for filter in FILTERS {
                    let (text, sampler) =
                        (geometry.read("tex.level", ", r4"), between_levels(filter, LINEAR, CU_TRSF_SRGB));
                    let read = bench.sample(&text, &image, &sampler, &level_rows(0.0, 1.0));
                    t.digest::<u32>(
                        format!("{name} {format:?}, {}, filter {}", geometry.name, filter.0),
                        bytemuck::cast_slice(&read),
                    );
                }
            }
        }
    }
}

/// Colours that lie halfway between two of a format's.
fn borders(t: &mut Trial) {
    let bench = Bench::new(t);
    let sampler = CUDA_TEXTURE_DESC {
        borderColor: [0.5, -0.5, 0.1, 0.9],
        ..sampler(CU_TR_ADDRESS_MODE_BORDER, POINT, 0)
    };
    for format in [1, 2, 8, 9].map(CUarray_format) {
        let image = bench.image(t, PLANE, (format, 4));
        t.observe(
            format!("{format:?}"),
            bench.sample(&PLANE.read("tex", ""), &image, &sampler, &rows(1, -3.0, -2.0)),
        );
    }
}

fn cubes(t: &mut Trial) {
    let bench = Bench::new(t);
    let mut directions = grid(&[-2, -1, 1, 2], &[-2, 0, 1, 2], &[-2, -1, 0, 2]);
    directions
        .iter_mut()
        .for_each(|row| (0..3).for_each(|axis| row[axis] = (row[axis] as i32 as f32).to_bits()));
    directions.extend(rows(256, -1.0, 1.0));
    for geometry in [CUBE, CUBES] {
        let image = bench.image(t, geometry, FLOAT4);
        for filter in FILTERS {
            for (mode, flags) in
                [(0, 0), (0, NORMALISED), (1, NORMALISED), (1, NORMALISED | CU_TRSF_SEAMLESS_CUBEMAP)]
            {
                let sampler = sampler(CUaddress_mode(mode), filter, flags);
                let label = format!("{}, mode {mode}, filter {}, flags {flags}", geometry.name, filter.0);
                t.digest(label, &bench.sample(&geometry.read("tex", ""), &image, &sampler, &directions));
            }
        }
    }
}

fn offsets(t: &mut Trial) {
    let bench = Bench::new(t);
    for (geometry, offsets) in
        [(LINES, ", {r11}"), (PLANE, ", {r11, r12}"), (VOLUME, ", {r11, r12, r13, r13}")]
    {
        let image = bench.image(t, geometry, FLOAT4);
        see_samplers(t, &bench, geometry.name, &geometry.read("tex", offsets), &image);
    }
}

fn integer_coordinates(t: &mut Trial) {
    let bench = Bench::new(t);
    let rows = grid(&[-1, 0, 8, 13], &[-1, 0, 5, 10], &[-1, 0, 2, 5]);
    for geometry in [LINE, PLANE, VOLUME, LINES, PLANES] {
        let (image, text) =
            (bench.image(t, geometry, FLOAT4), geometry.read("tex", "").replace("f32.f32", "f32.s32"));
        for (label, sampler) in samplers() {
            t.digest(format!("{}, {label}", geometry.name), &bench.sample(&text, &image, &sampler, &rows));
        }
    }
}

const PLAIN_FORMATS: [u32; 8] = [1, 2, 3, 8, 9, 10, 16, 32];

fn linear_memory(t: &mut Trial) {
    let bench = Bench::new(t);
    let indices = grid(&(-4..124).collect::<Vec<_>>(), &[0], &[0]);
    for format in PLAIN_FORMATS.map(CUarray_format) {
        let pointer = bench.scope.upload(&texels(format, 512));
        for (channels, flags) in
            [(1, 0), (2, 0), (4, 0), (1, CU_TRSF_READ_AS_INTEGER), (4, CU_TRSF_READ_AS_INTEGER)]
        {
            let (image, text) = (
                of_linear(pointer, (format, channels), 112),
                "tex.1d.v4.u32.s32 {d0, d1, d2, d3}, [t, {r0}];",
            );
            let read = bench.sample(text, &image, &sampler(CLAMP, POINT, flags), &indices);
            t.digest::<u32>(format!("{channels} of {format:?}, flags {flags}"), bytemuck::cast_slice(&read));
        }
    }
}

fn pitched_memory(t: &mut Trial) {
    let bench = Bench::new(t);
    for (format, channels) in [(32, 4), (16, 4), (1, 4), (2, 4), (32, 1), (16, 1), (1, 1), (2, 1)] {
        let element = (CUarray_format(format), channels);
        let image = of_pitched(bench.scope.upload(&texels(element.0, 224 * 10)), element, [11, 10, 224]);
        see_samplers(t, &bench, &format!("{element:?}"), &PLANE.read("tex", ""), &image);
    }
}

fn half_results(t: &mut Trial) {
    let bench = Bench::new(t);
    let text = "tex.2d.v2.f16x2.f32 {d0, d1}, [t, {r0, r1}];
        tex.2d.v4.f16.f32 {h0, h1, h2, h3}|p, [t, {r1, r0}];  mov.b32 d2, {h0, h3};  selp.b32 d3, 1, 0, p;";
    for format in [CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_HALF, CU_AD_FORMAT_FLOAT] {
        let read = bench.sample(
            text,
            &bench.image(t, PLANE, (format, 4)),
            &sampler(CLAMP, LINEAR, 0),
            &rows(256, 0.0, 10.0),
        );
        t.digest::<u32>(format!("{format:?}"), bytemuck::cast_slice(&read));
    }
}

fn gathers(t: &mut Trial) {
    let bench = Bench::new(t);
    let plane = Geometry { flags: GATHER, ..PLANE };
    for (geometry, opcode, offsets) in
        [(plane, "tld4.r", ""), (plane, "tld4.g", ", {r11, r12}"), (PLANES, "tld4.b", "")]
    {
        let image = bench.image(t, geometry, FLOAT4);
        see_samplers(t, &bench, opcode, &geometry.read(opcode, offsets), &image);
    }
    for element in [(CU_AD_FORMAT_UNSIGNED_INT8, 4), (CU_AD_FORMAT_HALF, 4), (CU_AD_FORMAT_FLOAT, 2)] {
        let image = bench.image(t, plane, element);
        let read =
            bench.sample(&plane.read("tld4.a", ""), &image, &sampler(CLAMP, POINT, 0), &rows(64, 0.0, 10.0));
        t.digest(format!("{element:?}"), &read);
    }
    let (image, sampler) = (bench.image(t, CUBES, FLOAT4), sampler(CLAMP, LINEAR, NORMALISED));
    t.digest("cubes", &bench.sample(&CUBES.read("tld4.a", ""), &image, &sampler, &rows(256, -1.0, 1.0)));
}

pub fn between_levels(filter: CUfilter_mode, between: CUfilter_mode, flags: u32) -> CUDA_TEXTURE_DESC {
    CUDA_TEXTURE_DESC {
        mipmapFilterMode: between,
        maxMipmapLevelClamp: 20.0,
        ..sampler(CLAMP, filter, flags | NORMALISED)
    }
}

/// Rows whose levels of detail run from under 0 to past `levels`.
pub fn level_rows(least: f32, levels: f32) -> Vec<Row> {
    let mut rows = rows(512, least, 1.0);
    rows.iter_mut()
        .zip(0..)
        .for_each(|(row, index)| row[LEVEL] = (index as f32 * (levels + 1.0) / 511.0 - 0.7).to_bits());
    rows
}

fn levels(t: &mut Trial) {
    let bench = Bench::new(t);
    let bytes = (CU_AD_FORMAT_UNSIGNED_INT8, 4);
    for (geometry, element) in [LINE, PLANE, VOLUME, PLANES, CUBE]
        .map(|geometry| (geometry, FLOAT4))
        .into_iter()
        .chain([(PLANE, bytes)])
    {
        let image = bench.levels(t, geometry.describe(element), 4, |_, bytes| texels(element.0, bytes));
        let rows = level_rows(if geometry.name == "cube" { -1.0 } else { 0.0 }, 4.0);
        for (filter, between) in [(POINT, POINT), (LINEAR, POINT), (POINT, LINEAR), (LINEAR, LINEAR)] {
            let read = bench.sample(
                &geometry.read("tex.level", ", r4"),
                &image,
                &between_levels(filter, between, 0),
                &rows,
            );
            t.digest(
                format!("{} of {element:?}, filters {} and {}", geometry.name, filter.0, between.0),
                &read,
            );
        }
    }
}

/// Levels that each hold their own number.
fn numbered_levels(t: &Trial, bench: &Bench, geometry: Geometry) -> CUDA_RESOURCE_DESC {
    bench.levels(t, geometry.describe(FLOAT4), 6, |level, bytes| {
        (level as f32).to_le_bytes().repeat(bytes / 4)
    })
}

fn levels_of_detail(t: &mut Trial) {
    let bench = Bench::new(t);
    let image = numbered_levels(t, &bench, Geometry { extent: [64, 64, 0], ..PLANE });
    for (between, flags) in [(POINT, 0), (LINEAR, 0), (LINEAR, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION)] {
        for limits in
            [[0.0, 0.0, 20.0], [0.3, 0.0, 20.0], [-0.77, 1.3, 3.6], [1.0, 0.0, 0.0], [2.2, -3.0, 4.0]]
        {
            let mut sampler = between_levels(LINEAR, between, flags);
            [sampler.mipmapLevelBias, sampler.minMipmapLevelClamp, sampler.maxMipmapLevelClamp] = limits;
            for (opcode, level) in [("tex.level", ", r4"), ("tex", "")] {
                let read = bench.sample(&PLANE.read(opcode, level), &image, &sampler, &level_rows(0.0, 6.0));
                t.digest(format!("{opcode}, filter {}, flags {flags}, {limits:?}", between.0), &read);
            }
        }
    }
}

/// The level of detail comes from estimates of a length and a logarithm. Some steps cross a cube's edge, where
/// NVIDIA's hardware measures them otherwise.
fn gradients(t: &mut Trial) {
    let bench = Bench::new(t);
    let (mut rows, mut random) = (rows(64, -1.0, 1.0), Random::new(3));
    for row in &mut rows {
        let scale = (random.f32() * -5.0 - 1.0).exp2();
        row[GRADIENTS..OFFSETS].fill_with(|| ((random.f32() - 0.5) * scale).to_bits());
    }
    let three = ", {r5, r6, r7, r7}, {r8, r9, r10, r10}";
    for (geometry, gradients) in [
        (Geometry { extent: [64, 0, 0], ..LINE }, ", {r5}, {r8}"),
        (Geometry { extent: [100, 40, 0], ..PLANE }, ", {r5, r6}, {r8, r9}"),
        (Geometry { extent: [64, 32, 32], ..VOLUME }, three),
        (Geometry { extent: [64, 64, 6], ..CUBE }, three),
    ] {
        let (image, sampler) = (
            numbered_levels(t, &bench, geometry),
            between_levels(LINEAR, LINEAR, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
        );
        let read = bench.sample(&geometry.read("tex.grad", gradients), &image, &sampler, &rows);
        t.close(geometry.name, &read, Tolerance::absolute(if geometry.name == "cube" { 0.4 } else { 0.01 }));
    }
}

/// Each level holds its number and the distance from its middle along each axis, which
/// shows how far the samples spread.
fn anisotropy(t: &mut Trial) {
    let bench = Bench::new(t);
    let image = bench.levels(t, Geometry { extent: [64, 64, 0], ..PLANE }.describe(FLOAT4), 7, |level, _| {
        let side = 64_u32 >> level;
        let distance = |index: u32| ((index as f32 + 0.5) * 64.0 / side as f32 - 32.0).abs();
        let texel = |index| [level as f32, distance(index % side), distance(index / side), 0.0];
        (0..side * side).flat_map(texel).flat_map(f32::to_le_bytes).collect()
    });
    let (mut rows, mut random) = (rows(24, 0.5, 0.5), Random::new(5));
    for row in &mut rows {
        let scale = (random.f32() * -2.0 - 1.0).exp2();
        row[GRADIENTS..OFFSETS].fill_with(|| ((random.f32() - 0.5) * scale).to_bits());
    }
    for (most, filter) in [(1, LINEAR), (2, LINEAR), (5, LINEAR), (16, LINEAR), (16, POINT)] {
        let sampler = CUDA_TEXTURE_DESC {
            maxAnisotropy: most,
            ..between_levels(filter, LINEAR, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION)
        };
        let read = bench.sample(&PLANE.read("tex.grad", ", {r5, r6}, {r8, r9}"), &image, &sampler, &rows);
        // Our samples aren't where NVIDIA's are, and an unfiltered one jumps from texel to texel.
        let spread = if filter == LINEAR { 0.5 } else { 1.0 };
        for (channel, name, bound) in [(0, "level", 0.02), (1, "across", spread), (2, "down", spread)] {
            let values: Vec<f32> = read.iter().copied().skip(channel).step_by(4).collect();
            t.close(
                format!("{name}, up to {most}, filter {}", filter.0),
                &values,
                Tolerance::absolute(bound),
            );
        }
    }
}

/// PTX can pass a depth to compare with, though no sampler of CUDA's compares.
fn depth_operands(t: &mut Trial) {
    let bench = Bench::new(t);
    let plane = Geometry { flags: GATHER, ..PLANE };
    let image = bench.image(t, plane, (CU_AD_FORMAT_FLOAT, 1));
    for (opcode, more) in
        [("tex", ", r2"), ("tex", ", {r11, r12}, r2"), ("tex.level", ", 0.0, r2"), ("tld4.r", ", r2")]
    {
        let read =
            bench.sample(&plane.read(opcode, more), &image, &sampler(CLAMP, LINEAR, 0), &rows(64, 0.0, 10.0));
        t.digest(format!("{opcode}{more}"), &read);
    }
}

fn views(t: &mut Trial) {
    let bench = Bench::new(t);
    let whole =
        CUDA_RESOURCE_VIEW_DESC { width: 12, height: 10, depth: 3, lastLayer: 2, ..Default::default() };
    let words = (CU_AD_FORMAT_UNSIGNED_INT32, 2);
    let image = bench.levels(t, PLANES.describe(words), 4, |_, bytes| texels(words.0, bytes));
    let format = CU_RES_VIEW_FORMAT_UINT_4X16;
    let views = [
        CUDA_RESOURCE_VIEW_DESC { format, firstLayer: 1, ..whole },
        CUDA_RESOURCE_VIEW_DESC { format, firstMipmapLevel: 1, lastMipmapLevel: 2, ..whole },
        CUDA_RESOURCE_VIEW_DESC { format: CU_RES_VIEW_FORMAT_SINT_4X16, lastMipmapLevel: 1, ..whole },
    ];
    for (index, view) in views.iter().enumerate() {
        let texture = must!(t, cuTexObjectCreate(_, &image, &between_levels(POINT, POINT, 0), view));
        t.digest(index, &bench.run(&PLANES.read("tex.level", ", r4"), texture, &level_rows(0.0, 4.0)));
    }
}
