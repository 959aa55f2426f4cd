//! Entry points for arrays.

rows! { array_rows:
    Refused cuMemcpyDtoA(dst_array: CUarray, dst_offset: u32, src_device: u32, byte_count: u32) since 2000;
    Done cuMemcpyDtoA_v2(
        dst_array: CUarray, dst_offset: usize, src_device: CUdeviceptr, byte_count: usize,
    ) since 3020, cuMemcpyDtoA_v2_ptds since 7000;
    Refused cuMemcpyAtoD(dst_device: u32, src_array: CUarray, src_offset: u32, byte_count: u32) since 2000;
    Done cuMemcpyAtoD_v2(
        dst_device: CUdeviceptr, src_array: CUarray, src_offset: usize, byte_count: usize,
    ) since 3020, cuMemcpyAtoD_v2_ptds since 7000;
    Refused cuMemcpyHtoA(
        dst_array: CUarray, dst_offset: u32, src_host: *const c_void, byte_count: u32,
    ) since 2000;
    Done cuMemcpyHtoA_v2(
        dst_array: CUarray, dst_offset: usize, src_host: *const c_void, byte_count: usize,
    ) since 3020, cuMemcpyHtoA_v2_ptds since 7000;
    Refused cuMemcpyAtoH(
        dst_host: *mut c_void, src_array: CUarray, src_offset: u32, byte_count: u32,
    ) since 2000;
    Done cuMemcpyAtoH_v2(
        dst_host: *mut c_void, src_array: CUarray, src_offset: usize, byte_count: usize,
    ) since 3020, cuMemcpyAtoH_v2_ptds since 7000;
    Refused cuMemcpyAtoA(
        dst_array: CUarray, dst_offset: u32, src_array: CUarray, src_offset: u32, byte_count: u32,
    ) since 2000;
    Done cuMemcpyAtoA_v2(
        dst_array: CUarray, dst_offset: usize, src_array: CUarray, src_offset: usize, byte_count: usize,
    ) since 3020, cuMemcpyAtoA_v2_ptds since 7000;
    Refused cuMemcpyHtoAAsync(
        dst_array: CUarray, dst_offset: u32, src_host: *const c_void, byte_count: u32, stream: CUstream,
    ) since 2000;
    Done cuMemcpyHtoAAsync_v2(
        dst_array: CUarray, dst_offset: usize, src_host: *const c_void, byte_count: usize, stream: CUstream,
    ) since 3020, cuMemcpyHtoAAsync_v2_ptsz since 7000;
    Refused cuMemcpyAtoHAsync(
        dst_host: *mut c_void, src_array: CUarray, src_offset: u32, byte_count: u32, stream: CUstream,
    ) since 2000;
    Done cuMemcpyAtoHAsync_v2(
        dst_host: *mut c_void, src_array: CUarray, src_offset: usize, byte_count: usize, stream: CUstream,
    ) since 3020, cuMemcpyAtoHAsync_v2_ptsz since 7000;
    Refused cuArrayCreate(handle: *mut CUarray, allocate_array: *const c_void) since 2000;
    Done cuArrayCreate_v2(handle: *mut CUarray, allocate_array: *const CUDA_ARRAY_DESCRIPTOR) since 3020;
    Refused cuArrayGetDescriptor(array_descriptor: *mut c_void, array: CUarray) since 2000;
    Done cuArrayGetDescriptor_v2(array_descriptor: *mut CUDA_ARRAY_DESCRIPTOR, array: CUarray) since 3020;
    Refused cuArrayGetSparseProperties(
        sparse_properties: *mut CUDA_ARRAY_SPARSE_PROPERTIES, array: CUarray,
    ) since 11010;
    Refused cuMipmappedArrayGetSparseProperties(
        sparse_properties: *mut CUDA_ARRAY_SPARSE_PROPERTIES, mipmap: CUmipmappedArray,
    ) since 11010;
    Refused cuArrayGetMemoryRequirements(
        memory_requirements: *mut CUDA_ARRAY_MEMORY_REQUIREMENTS, array: CUarray, device: CUdevice,
    ) since 11060;
    Refused cuMipmappedArrayGetMemoryRequirements(
        memory_requirements: *mut CUDA_ARRAY_MEMORY_REQUIREMENTS, mipmap: CUmipmappedArray, device: CUdevice,
    ) since 11060;
    Done cuArrayGetPlane(plane_array: *mut CUarray, array: CUarray, plane_idx: u32) since 11020;
    Done cuArrayDestroy(array: CUarray) since 2000;
    Refused cuArray3DCreate(handle: *mut CUarray, allocate_array: *const c_void) since 2000;
    Done cuArray3DCreate_v2(
        handle: *mut CUarray, allocate_array: *const CUDA_ARRAY3D_DESCRIPTOR,
    ) since 3020;
    Refused cuArray3DGetDescriptor(array_descriptor: *mut c_void, array: CUarray) since 2000;
    Done cuArray3DGetDescriptor_v2(
        array_descriptor: *mut CUDA_ARRAY3D_DESCRIPTOR, array: CUarray,
    ) since 3020;
    Done cuMipmappedArrayCreate(
        handle: *mut CUmipmappedArray, mipmapped_array_desc: *const CUDA_ARRAY3D_DESCRIPTOR,
        num_mipmap_levels: u32,
    ) since 5000;
    Done cuMipmappedArrayGetLevel(
        level_array: *mut CUarray, mipmapped_array: CUmipmappedArray, level: u32,
    ) since 5000;
    Done cuMipmappedArrayDestroy(mipmapped_array: CUmipmappedArray) since 5000;
    Refused cuMemMapArrayAsync(
        map_info_list: *mut CUarrayMapInfo, count: u32, stream: CUstream,
    ) since 11010, cuMemMapArrayAsync_ptsz since 11010;
}
