//! Entry points for external memory, semaphores and graphics resources.

rows! { interop_rows:
    Refused cuDeviceGetNvSciSyncAttributes(
        nv_sci_sync_attr_list: *mut c_void, dev: CUdevice, flags: i32,
    ) since 10020;
    /// Descriptors on Linux, and Win32 and Direct3D handles on Windows: see [embedding](embedding.md).
    Done cuImportExternalMemory(
        ext_mem_out: *mut CUexternalMemory, mem_handle_desc: *const CUDA_EXTERNAL_MEMORY_HANDLE_DESC,
    ) since 10000;
    Done cuExternalMemoryGetMappedBuffer(
        dev_ptr: *mut CUdeviceptr, ext_mem: CUexternalMemory,
        buffer_desc: *const CUDA_EXTERNAL_MEMORY_BUFFER_DESC,
    ) since 10000;
    Done cuExternalMemoryGetMappedMipmappedArray(
        mipmap: *mut CUmipmappedArray, ext_mem: CUexternalMemory,
        mipmap_desc: *const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC,
    ) since 10000;
    Done cuDestroyExternalMemory(ext_mem: CUexternalMemory) since 10000;
    Done cuImportExternalSemaphore(
        ext_sem_out: *mut CUexternalSemaphore, sem_handle_desc: *const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC,
    ) since 10000;
    Done cuSignalExternalSemaphoresAsync(
        ext_sem_array: *const CUexternalSemaphore, params_array: *const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS,
        num_ext_sems: u32, stream: CUstream,
    ) since 10000, cuSignalExternalSemaphoresAsync_ptsz since 10000;
    Done cuWaitExternalSemaphoresAsync(
        ext_sem_array: *const CUexternalSemaphore, params_array: *const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS,
        num_ext_sems: u32, stream: CUstream,
    ) since 10000, cuWaitExternalSemaphoresAsync_ptsz since 10000;
    Done cuDestroyExternalSemaphore(ext_sem: CUexternalSemaphore) since 10000;
    Refused cuGraphicsUnregisterResource(resource: CUgraphicsResource) since 3000;
    Refused cuGraphicsSubResourceGetMappedArray(
        array: *mut CUarray, resource: CUgraphicsResource, array_index: u32, mip_level: u32,
    ) since 3000;
    Refused cuGraphicsResourceGetMappedMipmappedArray(
        mipmapped_array: *mut CUmipmappedArray, resource: CUgraphicsResource,
    ) since 5000;
    Refused cuGraphicsResourceGetMappedPointer(
        dev_ptr: *mut u32, size: *mut u32, resource: CUgraphicsResource,
    ) since 3000;
    Refused cuGraphicsResourceGetMappedPointer_v2(
        dev_ptr: *mut CUdeviceptr, size: *mut usize, resource: CUgraphicsResource,
    ) since 3020;
    Refused cuGraphicsResourceSetMapFlags(resource: CUgraphicsResource, flags: u32) since 3000;
    Refused cuGraphicsResourceSetMapFlags_v2(resource: CUgraphicsResource, flags: u32) since 6050;
    Refused cuGraphicsMapResources(
        count: u32, resources: *mut CUgraphicsResource, stream: CUstream,
    ) since 3000, cuGraphicsMapResources_ptsz since 7000;
    Refused cuGraphicsUnmapResources(
        count: u32, resources: *mut CUgraphicsResource, stream: CUstream,
    ) since 3000, cuGraphicsUnmapResources_ptsz since 7000;
}
