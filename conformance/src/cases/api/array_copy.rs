//! Copies to, from and between arrays.

use cuda_types::*;

use super::array::{CUBEMAP, LAYERED, array, codes, shape};
use super::support::*;
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![linear, linear_bounds, rectangles, boxes, box_bounds, batches, null_arrays]
}

/// A whole copy of `extent`, in bytes, rows and slices, from the host.
pub fn from_host(bytes: &[u8], array: CUarray, [width, height, depth]: [usize; 3]) -> CUDA_MEMCPY3D {
    assert!(bytes.len() >= width * height * depth);
    CUDA_MEMCPY3D {
        srcMemoryType: CU_MEMORYTYPE_HOST,
        srcHost: bytes.as_ptr().cast(),
        srcPitch: width,
        srcHeight: height,
        dstMemoryType: CU_MEMORYTYPE_ARRAY,
        dstArray: array,
        WidthInBytes: width,
        Height: height,
        Depth: depth,
        ..Default::default()
    }
}

pub fn write_array(t: &Trial, array: CUarray, extent: [usize; 3], bytes: &[u8]) {
    must!(t, cuMemcpy3D_v2(&from_host(bytes, array, extent)));
}

pub fn read_array(t: &Trial, array: CUarray, extent: [usize; 3]) -> Vec<u8> {
    let mut bytes = vec![0; extent.iter().product()];
    let copy = CUDA_MEMCPY3D {
        srcMemoryType: CU_MEMORYTYPE_ARRAY,
        srcArray: array,
        dstMemoryType: CU_MEMORYTYPE_HOST,
        dstHost: bytes.as_mut_ptr().cast(),
        dstPitch: extent[0],
        dstHeight: extent[1],
        ..from_host(&bytes, CUarray::NULL, extent)
    };
    must!(t, cuCtxSynchronize());
    must!(t, cuMemcpy3D_v2(&copy));
    bytes
}

/// An array of floats that is all zeroes, and its extent as a copy has it.
fn cleared(t: &Trial, extent: [usize; 3], flags: u32) -> (CUarray, [usize; 3]) {
    let (array, whole) = (array(t, extent, flags), [4 * extent[0], extent[1].max(1), extent[2].max(1)]);
    write_array(t, array, whole, &vec![0; whole.iter().product()]);
    (array, whole)
}

fn linear(t: &mut Trial) {
    let scope = Scope::new(t);
    let ((first, whole), (second, _)) = (cleared(t, [50, 0, 0], 0), cleared(t, [50, 0, 0], 0));
    let (source, mut back, stream) = (pattern(200), vec![0_u8; 200], scope.stream(0));
    let (device, pinned) = (scope.upload(&source), scope.pinned(&source));
    see!(t, "a part", cuMemcpyHtoA_v2(first, 8, source.as_ptr().cast(), 60));
    see!(t, "a part", cuMemcpyDtoA_v2(first, 100, device + 3, 40));
    see!(t, "a part", cuMemcpyHtoAAsync_v2(first, 160, (pinned + 1) as _, 40, stream));
    t.digest("written", &read_array(t, first, whole));
    see!(t, "a part", cuMemcpyAtoA_v2(second, 4, first, 12, 180));
    see!(t, "a part", cuMemcpyAtoD_v2(device + 1, second, 16, 120));
    see!(t, "a part", cuMemcpyAtoH_v2(back.as_mut_ptr().cast(), second, 40, 160));
    see!(t, "a part", cuMemcpyAtoHAsync_v2(pinned as _, second, 20, 100, stream));
    t.digest("on the device", &scope.download::<u8>(device, 200));
    t.digest("pageable", &back);
    t.digest("pinned", &peek::<u8>(pinned, 200));
}

fn linear_bounds(t: &mut Trial) {
    let scope = Scope::new(t);
    let (source, mut back) = (pattern(999), vec![0_u8; 999]);
    let device = scope.upload(&source);
    for (extent, flags) in [([10, 0, 0], 0), ([10, 3, 0], 0), ([10, 3, 2], 0), ([10, 0, 3], LAYERED)] {
        let ((array, whole), (other, _)) = (cleared(t, extent, flags), cleared(t, extent, flags));
        for (offset, bytes) in
            [(0, 0), (400, 0), (1, 4), (4, 3), (4, 36), (4, 40), (44, 8), (40, 80), (120, 4), (400, 4)]
        {
            let results = [
                call!(t, cuMemcpyHtoA_v2(array, offset, source.as_ptr().cast(), bytes)),
                call!(t, cuMemcpyAtoH_v2(back.as_mut_ptr().cast(), array, offset, bytes)),
                call!(t, cuMemcpyDtoA_v2(other, offset, device, bytes)),
                call!(t, cuMemcpyAtoD_v2(device + 500, array, offset, bytes)),
                call!(t, cuMemcpyAtoA_v2(other, 0, array, offset, bytes)),
            ];
            let label = format!("{bytes} at {offset} of {extent:?}");
            t.observe(&label, codes(results.map(CUresult::into_result)));
            t.digest(label + ", after", &read_array(t, array, whole));
        }
    }
}

fn rectangles(t: &mut Trial) {
    let scope = Scope::new(t);
    let ((first, whole), (second, _)) = (cleared(t, [13, 9, 0], 0), cleared(t, [13, 9, 0], 0));
    let device = scope.upload(&pattern(1000));
    let mut copy = CUDA_MEMCPY2D {
        srcMemoryType: CU_MEMORYTYPE_DEVICE,
        srcDevice: device,
        srcXInBytes: 4,
        srcY: 1,
        srcPitch: 64,
        dstMemoryType: CU_MEMORYTYPE_ARRAY,
        dstArray: first,
        dstXInBytes: 8,
        dstY: 2,
        dstPitch: 1,
        WidthInBytes: 40,
        Height: 6,
        ..Default::default()
    };
    see!(t, "device to array", cuMemcpy2D_v2(&copy));
    (copy.srcMemoryType, copy.srcArray, copy.dstArray) = (CU_MEMORYTYPE_ARRAY, first, second);
    see!(t, "array to array", cuMemcpy2DAsync_v2(&copy, scope.stream(0)));
    t.digest("second", &read_array(t, second, whole));
    (copy.dstMemoryType, copy.dstDevice, copy.dstPitch) = (CU_MEMORYTYPE_UNIFIED, device + 1, 51);
    see!(t, "array to unified", cuMemcpy2DUnaligned_v2(&copy));
    t.digest("device", &scope.download::<u8>(device, 1000));
}

fn boxes(t: &mut Trial) {
    let scope = Scope::new(t);
    let source = pattern(2000);
    for (extent, flags) in [([7, 5, 4], 0), ([7, 5, 4], LAYERED), ([5, 5, 6], CUBEMAP), ([7, 0, 4], LAYERED)]
    {
        let ((first, whole), (second, _)) = (cleared(t, extent, flags), cleared(t, extent, flags));
        let (rows, y) = if extent[1] == 0 { (1, 0) } else { (3, 2) };
        let mut copy =
            CUDA_MEMCPY3D { dstXInBytes: 4, dstY: y, dstZ: 1, ..from_host(&source, first, [16, rows, 3]) };
        see!(t, "host to array", cuMemcpy3D_v2(&copy));
        (copy.srcMemoryType, copy.srcArray, copy.dstArray) = (CU_MEMORYTYPE_ARRAY, first, second);
        see!(t, "array to array", cuMemcpy3DAsync_v2(&copy, scope.stream(0)));
        t.digest(format!("{extent:?} with flags {flags}"), &read_array(t, second, whole));
    }
}

fn box_bounds(t: &mut Trial) {
    let _scope = Scope::new(t);
    let source = pattern(2000);
    for (extent, flags) in [([6, 0, 0], 0), ([6, 3, 0], 0), ([6, 3, 2], 0), ([6, 0, 2], LAYERED)] {
        let (array, _) = cleared(t, extent, flags);
        let attempt = |([x, y, z], size): ([usize; 3], [usize; 3])| {
            let copy = CUDA_MEMCPY3D { dstXInBytes: x, dstY: y, dstZ: z, ..from_host(&source, array, size) };
            call!(t, cuMemcpy3D_v2(&copy)).into_result()
        };
        let origins = [[20, 0, 0], [24, 0, 0], [2, 0, 0], [0, 1, 0], [0, 3, 0], [0, 0, 1], [0, 0, 2]];
        let sizes =
            [[24, 1, 1], [28, 1, 1], [6, 1, 1], [4, 2, 1], [4, 4, 1], [4, 1, 2], [4, 1, 3], [4, 0, 9]];
        let origins = codes(origins.map(|origin| attempt((origin, [4, 1, 1]))));
        let sizes = codes(sizes.map(|size| attempt(([0; 3], size))));
        t.observe(format!("origins in {extent:?}"), origins);
        t.observe(format!("sizes in {extent:?}"), sizes);
    }
    let floats = array(t, [8, 2, 0], 0);
    see!(t, "a level", cuMemcpy3D_v2(&CUDA_MEMCPY3D { dstLOD: 1, ..from_host(&source, floats, [4, 1, 1]) }));
    let bytes = CUDA_ARRAY3D_DESCRIPTOR { Format: CU_AD_FORMAT_UNSIGNED_INT8, ..shape([32, 2, 0], 0) };
    let bytes = must!(t, cuArray3DCreate_v2(_, &bytes));
    let between = CUDA_MEMCPY3D {
        srcMemoryType: CU_MEMORYTYPE_ARRAY,
        srcArray: bytes,
        ..from_host(&source, floats, [32, 2, 1])
    };
    see!(t, "between formats", cuMemcpy3D_v2(&between));
}

/// A batch counts in elements once an array takes part.
fn batches(t: &mut Trial) {
    let scope = Scope::new(t);
    let ((first, whole), (second, _)) = (cleared(t, [7, 5, 4], 0), cleared(t, [7, 5, 4], 0));
    let (device, stream) = (scope.upload(&pattern(2000)), scope.stream(0));
    let mut rows = CUmemcpy3DOperand { r#type: CU_MEMCPY_OPERAND_TYPE_POINTER, ..Default::default() };
    rows.op.ptr = CUmemcpy3DOperand_ptr { ptr: device, rowLength: 9, layerHeight: 4, locHint: ON_DEVICE };
    let within = |array, x| {
        let mut operand = CUmemcpy3DOperand { r#type: CU_MEMCPY_OPERAND_TYPE_ARRAY, ..Default::default() };
        operand.op.array = CUmemcpy3DOperand_array { array, offset: CUoffset3D { x, y: 1, z: 1 } };
        operand
    };
    let pairs = [(rows, within(first, 2)), (within(first, 1), within(second, 0)), (rows, within(first, 3))];
    for (src, dst) in pairs {
        let mut copy = CUDA_MEMCPY3D_BATCH_OP {
            src,
            dst,
            extent: CUextent3D { width: 5, height: 3, depth: 2 },
            srcAccessOrder: CU_MEMCPY_SRC_ACCESS_ORDER_STREAM,
            flags: 0,
        };
        see!(t, "one copy", cuMemcpy3DBatchAsync_v2(1, &mut copy, 0, stream));
    }
    t.digest("second", &read_array(t, second, whole));
}

fn null_arrays(t: &mut Trial) {
    let scope = Scope::new(t);
    let (source, device) = (pattern(16), scope.upload(&[0_u8; 16]));
    see!(t, "null", cuMemcpyHtoA_v2(CUarray::NULL, 0, source.as_ptr().cast(), 4));
    see!(t, "null", cuMemcpyAtoD_v2(device, CUarray::NULL, 0, 4));
    see!(t, "null", cuMemcpy3D_v2(&from_host(&source, CUarray::NULL, [4, 1, 1])));
}
