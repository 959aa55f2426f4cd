//! Refusals and misuses of textures and surfaces.

use conformance::{Gpu, Shape, Succeed};
use cuda_types::*;

use super::{function, launch, load, prints_once, ptx};

fn describe(format: CUarray_format) -> CUDA_ARRAY3D_DESCRIPTOR {
    CUDA_ARRAY3D_DESCRIPTOR {
        Width: 8,
        Height: 8,
        Format: format,
        NumChannels: 4,
        Flags: CUDA_ARRAY3D_SURFACE_LDST,
        ..Default::default()
    }
}

fn array_and_surface(cuda: &Driver) -> (CUarray, CUsurfObject) {
    let (mut array, mut surface) = (CUarray::NULL, 0);
    cu!(cuda.cuArray3DCreate_v2(&mut array, &describe(CU_AD_FORMAT_UNSIGNED_INT8))).succeed();
    let mut resource = CUDA_RESOURCE_DESC::default();
    resource.res.array.hArray = array;
    cu!(cuda.cuSurfObjectCreate(&mut surface, &resource)).succeed();
    (array, surface)
}

#[test]
fn a_multisampled_read_is_refused_at_its_launch() {
    prints_once(&["multisampled textures are not supported"], &[], |cuda| {
        Gpu::open(cuda);
        let source = ptx(".global .texref image;
            .entry read() { .reg .b32 x;  tex.2dms.v4.f32.s32 {x, _, _, _}, [image, {x, x, x, x}]; }");
        let read = function(cuda, load(cuda, source.as_ptr().cast()).unwrap(), c"read");
        assert_eq!(launch(cuda, read, CUstream::NULL), CUDA_ERROR_NOT_SUPPORTED);
    });
}

#[test]
fn leaving_a_surface_under_trap_is_a_fault() {
    prints_once(&["went outside a surface", "at PTX line 6"], &[], |cuda| {
        let gpu = Gpu::open(cuda);
        let source = ptx(".entry paint(.param .surfref canvas, .param .u32 x) {
            .reg .b32 r;  ld.param.u32 r, [x];
            sust.b.2d.b32.trap [canvas, {r, 7}], {r}; }");
        let (module, (_, surface)) = (gpu.module(source.to_str().unwrap()), array_and_surface(cuda));
        for (x, result) in [(28, CUDA_SUCCESS), (32, CUDA_ERROR_ILLEGAL_ADDRESS)] {
            module.kernel("paint").launch(Shape::linear(1, 1), &[&surface, &x]);
            assert_eq!(cu!(cuda.cuCtxSynchronize()), result);
        }
    });
}

#[test]
fn a_reference_that_is_bound_to_nothing_reads_as_zero() {
    prints_once(&[], &[], |cuda| {
        let gpu = Gpu::open(cuda);
        let source = ptx(".global .texref image;  .global .surfref canvas;
            .entry read(.param .u64 out) {
                .reg .b32 r<4>;  .reg .u64 p;  ld.param.u64 p, [out];
                tex.2d.v4.f32.f32 {r0, _, _, _}, [image, {0.5, 0.5}];
                tex.level.acube.v4.f32.f32 {r1, _, _, _}, [image, {1, 0.5, 0.5, 1.0}], 2.0;
                tex.1d.v4.u32.s32 {r2, _, _, _}, [image, {0}];
                suld.b.1d.b32.clamp {r3}, [canvas, {0}];
                st.v4.b32 [p], {r0, r1, r2, r3}; }");
        let (module, out) = (gpu.module(source.to_str().unwrap()), gpu.upload(&[7_u32; 4]));
        module.kernel("read").launch(Shape::linear(1, 1), &[&out]);
        assert_eq!(out.read(), [0; 4]);
    });
}

#[test]
fn stale_and_mistaken_handles_are_found_out() {
    prints_once(&[], &[], |cuda| {
        Gpu::open(cuda);
        let (array, surface) = array_and_surface(cuda);
        assert_eq!(cu!(cuda.cuTexObjectDestroy(surface)), CUDA_ERROR_INVALID_VALUE);
        assert_eq!(cu!(cuda.cuMemFree_v2(surface)), CUDA_ERROR_INVALID_VALUE);
        cu!(cuda.cuSurfObjectDestroy(surface)).succeed();
        assert_eq!(cu!(cuda.cuSurfObjectDestroy(surface)), CUDA_ERROR_INVALID_VALUE);
        cu!(cuda.cuArrayDestroy(array)).succeed();
        assert_eq!(cu!(cuda.cuArrayDestroy(array)), CUDA_ERROR_INVALID_HANDLE);
    });
}
