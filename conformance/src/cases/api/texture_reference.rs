//! The texture and surface references that modules declare.

use std::ptr::null_mut;

use cuda_types::*;

use super::array::{SURFACE, array, shape};
use super::array_copy::{read_array, write_array};
use super::support::*;
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![
        names,
        settings,
        bindings,
        reads,
        rebinding_between_launches,
        surfaces,
        free_standing,
        null_handles
    ]
}

const MODULE: &str = "
.global .texref image;
.global .surfref canvas;
.global .u32 counter;
.entry sample(.param .u64 out) {
    .reg .u64 %out, %handle;  .reg .u32 %i;  .reg .f32 %x, %v<4>;
    ld.param.u64 %out, [out];  mov.u32 %i, %tid.x;  mad.wide.u32 %out, %i, 4, %out;
    cvt.rn.f32.u32 %x, %i;  fma.rn.f32 %x, %x, 0.375, -1.0;
    mov.u64 %handle, image;
    tex.2d.v4.f32.f32 {%v0, %v1, %v2, %v3}, [%handle, {%x, %x}];
    st.global.f32 [%out], %v0;
}
.entry fetch(.param .u64 out) {
    .reg .u64 %out;  .reg .u32 %i, %v<4>;
    ld.param.u64 %out, [out];  mov.u32 %i, %tid.x;  mad.wide.u32 %out, %i, 4, %out;
    tex.1d.v4.u32.s32 {%v0, %v1, %v2, %v3}, [image, {%i}];
    st.global.u32 [%out], %v0;
}
.entry paint() {
    .reg .u32 %i, %x;
    mov.u32 %i, %tid.x;  shl.b32 %x, %i, 2;
    sust.b.2d.b32.zero [canvas, {%x, %i}], {%x};
}";

fn load(t: &Trial) -> (CUmodule, CUtexref) {
    let module = must!(t, cuModuleLoadData(_, ptx(MODULE).as_ptr().cast()));
    (module, must!(t, cuModuleGetTexRef(_, module, c"image".as_ptr())))
}

fn names(t: &mut Trial) {
    let _scope = Scope::new(t);
    let (module, image) = load(t);
    for name in [c"image", c"canvas", c"counter", c"fetch", c"absent", c""] {
        status!(t, format!("{name:?}"), cuModuleGetTexRef(_, module, name.as_ptr()));
        status!(t, format!("{name:?}"), cuModuleGetSurfRef(_, module, name.as_ptr()));
    }
    status!(t, "a texture", cuModuleGetGlobal_v2(_, null_mut(), module, c"image".as_ptr()));
    t.observe("one handle", image == must!(t, cuModuleGetTexRef(_, module, c"image".as_ptr())));
    let fetch = must!(t, cuModuleGetFunction(_, module, c"fetch".as_ptr()));
    see!(t, "unbound", cuParamSetTexRef(fetch, CU_PARAM_TR_DEFAULT, image));
    must!(t, cuTexRefSetArray(image, array(t, [4, 0, 0], 0), CU_TRSA_OVERRIDE_FORMAT));
    see!(t, "default unit", cuParamSetTexRef(fetch, CU_PARAM_TR_DEFAULT, image));
    see!(t, "another unit", cuParamSetTexRef(fetch, 3, image));
}

fn see_settings(t: &mut Trial, label: &str, image: CUtexref) {
    for axis in -1..4 {
        see!(t, format!("{label}, axis {axis}"), cuTexRefGetAddressMode(_, image, axis));
    }
    let (mut channels, mut most, mut border) = (0, 0.0, [9.0; 4]);
    see!(t, label, cuTexRefGetFilterMode(_, image));
    see!(t, label, cuTexRefGetFormat(_, &mut channels, image).map(|format| (format, channels)));
    see!(t, label, cuTexRefGetMipmapFilterMode(_, image));
    see!(t, label, cuTexRefGetMipmapLevelBias(_, image));
    see!(t, label, cuTexRefGetMipmapLevelClamp(_, &mut most, image).map(|least| (least, most)));
    see!(t, label, cuTexRefGetMaxAnisotropy(_, image));
    see!(t, label, cuTexRefGetBorderColor(border.as_mut_ptr(), image).into_result().map(|()| border));
    see!(t, label, cuTexRefGetFlags(_, image));
}

fn settings(t: &mut Trial) {
    let _scope = Scope::new(t);
    let (_, image) = load(t);
    see_settings(t, "at first", image);
    for (axis, mode) in [(0, 2), (1, 3), (2, 0), (3, 1), (-1, 1), (0, 4)] {
        see!(t, format!("{mode} on {axis}"), cuTexRefSetAddressMode(image, axis, CUaddress_mode(mode)));
    }
    for filter in [CU_TR_FILTER_MODE_LINEAR, CUfilter_mode(2)] {
        see!(t, filter.0, cuTexRefSetFilterMode(image, filter));
        see!(t, filter.0, cuTexRefSetMipmapFilterMode(image, filter));
    }
    for (format, channels) in [(16, 2), (16, 3), (16, 0), (4, 1)] {
        see!(
            t,
            format!("{channels} of {format}"),
            cuTexRefSetFormat(image, CUarray_format(format), channels)
        );
    }
    for flags in [0x73, 4, 1 << 20] {
        see!(t, flags, cuTexRefSetFlags(image, flags));
    }
    see!(t, "any", cuTexRefSetMipmapLevelBias(image, 0.3));
    see!(t, "any", cuTexRefSetMipmapLevelClamp(image, 0.7, 40.0));
    see!(t, "much", cuTexRefSetMaxAnisotropy(image, 99));
    see!(t, "any", cuTexRefSetBorderColor(image, [0.1, -2.0, 3.0, 0.4].as_mut_ptr()));
    see_settings(t, "once set", image);
}

fn bindings(t: &mut Trial) {
    let scope = Scope::new(t);
    let ((_, image), device) = (load(t), scope.upload(&[0_u8; 4096]));
    let halves = CUDA_ARRAY3D_DESCRIPTOR { Format: CU_AD_FORMAT_HALF, NumChannels: 2, ..shape([8, 8, 0], 0) };
    let array = must!(t, cuArray3DCreate_v2(_, &halves));
    let levels = must!(t, cuMipmappedArrayCreate(_, &shape([8, 8, 0], 0), 2));
    let see_binding = |t: &mut Trial, label: &str| {
        let mut channels = 0;
        see!(t, label, cuTexRefGetAddress_v2(_, image).map(|seen| seen.checked_sub(device)));
        see!(t, label, cuTexRefGetArray(_, image).map(|seen| seen == array));
        see!(t, label, cuTexRefGetMipmappedArray(_, image).map(|seen| seen == levels));
        see!(t, label, cuTexRefGetFormat(_, &mut channels, image).map(|format| (format, channels)));
    };
    see_binding(t, "unbound");
    for flags in [2, 0, CU_TRSA_OVERRIDE_FORMAT] {
        see!(t, flags, cuTexRefSetArray(image, array, flags));
        see_binding(t, "an array");
    }
    for flags in [2, 0, CU_TRSA_OVERRIDE_FORMAT] {
        see!(t, flags, cuTexRefSetMipmappedArray(image, levels, flags));
    }
    see_binding(t, "levels");
    for (offset, bytes) in [(0, 0), (0, 1 << 20), (0, 1 << 40), (3, 64), (520, 64)] {
        see!(t, format!("{bytes} at {offset}"), cuTexRefSetAddress_v2(_, image, device + offset, bytes));
    }
    see_binding(t, "linear");
    see!(t, "unaligned, with no offset", cuTexRefSetAddress_v2(null_mut(), image, device + 8, 64));
    let rows = |width, height| CUDA_ARRAY_DESCRIPTOR {
        Width: width,
        Height: height,
        Format: CU_AD_FORMAT_SIGNED_INT8,
        NumChannels: 4,
    };
    for (offset, width, height, pitch) in
        [(32, 8, 2, 32), (0, 9, 2, 32), (0, 8, 2, 48), (0, 8, 0, 32), (512, 8, 2, 64)]
    {
        let (label, rows) = (format!("{width} by {height} at {offset}, pitch {pitch}"), rows(width, height));
        see!(t, label, cuTexRefSetAddress2D_v2(image, &rows, device + offset, pitch));
        see!(t, label, cuTexRefSetAddress2D_v3(image, &rows, device + offset, pitch));
    }
    see_binding(t, "pitched");
    see!(t, "null", cuTexRefSetAddress_v2(_, image, 0, 0));
    see_binding(t, "unbound again");
}

fn reads(t: &mut Trial) {
    let scope = Scope::new(t);
    let ((module, image), out) = (load(t), scope.upload(&[0_u32; 16]));
    let [sample, fetch] =
        [c"sample", c"fetch"].map(|name| must!(t, cuModuleGetFunction(_, module, name.as_ptr())));
    let see_read = |t: &mut Trial, label: &str, kernel| {
        scope.launch(kernel, 16, NO_STREAM, &mut parameters![out]);
        t.observe(label, format_args!("{:x?}", scope.download::<u32>(out, 16)));
    };
    let squares: Vec<_> = (0..256).map(|index| (index * index) as f32).collect();
    let (device, array) = (scope.upload(&squares), array(t, [4, 4, 0], 0));
    write_array(t, array, [16, 4, 1], bytemuck::cast_slice(&squares));
    must!(t, cuTexRefSetArray(image, array, CU_TRSA_OVERRIDE_FORMAT));
    see_read(t, "an array", sample);
    must!(t, cuTexRefSetFilterMode(image, CU_TR_FILTER_MODE_LINEAR));
    see_read(t, "filtered", sample);
    must!(t, cuTexRefSetFlags(image, CU_TRSF_NORMALIZED_COORDINATES));
    see_read(t, "normalised", sample);
    must!(t, cuTexRefSetAddressMode(image, 0, CU_TR_ADDRESS_MODE_MIRROR));
    let rows = CUDA_ARRAY_DESCRIPTOR { Width: 4, Height: 8, Format: CU_AD_FORMAT_FLOAT, NumChannels: 1 };
    must!(t, cuTexRefSetAddress2D_v3(image, &rows, device, 64));
    see_read(t, "pitched", sample);
    must!(t, cuTexRefSetFilterMode(image, CU_TR_FILTER_MODE_POINT));
    must!(t, cuTexRefSetFlags(image, CU_TRSF_READ_AS_INTEGER));
    must!(t, cuTexRefSetAddress_v2(_, image, device + 520, 40));
    see_read(t, "linear", fetch);
    must!(t, cuTexRefSetFormat(image, CU_AD_FORMAT_SIGNED_INT16, 1));
    see_read(t, "another format", fetch);
}

/// A launch sees the reference as it was when the launch was made.
fn rebinding_between_launches(t: &mut Trial) {
    let scope = Scope::new(t);
    let ((module, image), results) = (load(t), scope.upload(&[0_u32; 3]));
    let fetch = must!(t, cuModuleGetFunction(_, module, c"fetch".as_ptr()));
    let sources = [11_u32, 22, 33].map(|value| scope.upload(&[value]));
    must!(t, cuTexRefSetFormat(image, CU_AD_FORMAT_UNSIGNED_INT32, 1));
    must!(t, cuTexRefSetFlags(image, CU_TRSF_READ_AS_INTEGER));
    for (index, source) in (0..).zip(sources) {
        let out = results + 4 * index;
        must!(t, cuTexRefSetAddress_v2(_, image, source, 4));
        scope.launch(fetch, 1, scope.stream(CU_STREAM_NON_BLOCKING), &mut parameters![out]);
    }
    t.observe("fetched", scope.download::<u32>(results, 3));
}

fn surfaces(t: &mut Trial) {
    let scope = Scope::new(t);
    let (module, _) = load(t);
    let canvas = must!(t, cuModuleGetSurfRef(_, module, c"canvas".as_ptr()));
    let paint = must!(t, cuModuleGetFunction(_, module, c"paint".as_ptr()));
    let (flagged, unflagged) = (array(t, [6, 5, 0], SURFACE), array(t, [6, 5, 0], 0));
    status!(t, "unbound", cuSurfRefGetArray(_, canvas));
    see!(t, "not for surfaces", cuSurfRefSetArray(canvas, unflagged, 0));
    see!(t, "flags", cuSurfRefSetArray(canvas, flagged, 1));
    see!(t, "plain", cuSurfRefSetArray(canvas, flagged, 0));
    see!(t, "bound", cuSurfRefGetArray(_, canvas).map(|seen| seen == flagged));
    write_array(t, flagged, [24, 5, 1], &pattern(120));
    scope.launch(paint, 8, NO_STREAM, &mut []);
    t.digest("painted", &read_array(t, flagged, [24, 5, 1]));
}

fn free_standing(t: &mut Trial) {
    let _scope = Scope::new(t);
    let reference = must!(t, cuTexRefCreate(_));
    see_settings(t, "new", reference);
    see!(t, "an array", cuTexRefSetArray(reference, array(t, [4, 4, 0], 0), CU_TRSA_OVERRIDE_FORMAT));
    see!(t, "its own", cuTexRefDestroy(reference));
}

fn null_handles(t: &mut Trial) {
    let _scope = Scope::new(t);
    let (_, image) = load(t);
    see!(t, "null", cuTexRefSetFlags(CUtexref::NULL, 0));
    status!(t, "null", cuTexRefGetFlags(_, CUtexref::NULL));
    see!(t, "null", cuTexRefDestroy(CUtexref::NULL));
    status!(t, "null", cuSurfRefGetArray(_, CUsurfref::NULL));
    status!(t, "no module", cuModuleGetTexRef(_, CUmodule::NULL, c"image".as_ptr()));
    see!(t, "no array", cuTexRefSetArray(image, CUarray::NULL, CU_TRSA_OVERRIDE_FORMAT));
}
