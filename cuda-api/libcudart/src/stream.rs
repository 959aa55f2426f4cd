//! Streams and events.

use cuda_types::*;

exports! { in_context |cuda|
    cudaStreamCreate(stream: *mut CUstream) => cuda.cuStreamCreate(stream, CU_STREAM_DEFAULT);
    cudaStreamCreateWithFlags(stream: *mut CUstream, flags: u32) = cuStreamCreate;
    cudaStreamCreateWithPriority(stream: *mut CUstream, flags: u32, priority: i32)
        = cuStreamCreateWithPriority;
    cudaStreamDestroy(stream: CUstream) = cuStreamDestroy_v2;
    cudaStreamQuery, cudaStreamQuery_ptsz(stream: CUstream) = cuStreamQuery;
    cudaStreamSynchronize, cudaStreamSynchronize_ptsz(stream: CUstream) = cuStreamSynchronize;
    cudaStreamWaitEvent, cudaStreamWaitEvent_ptsz(stream: CUstream, event: CUevent, flags: u32)
        = cuStreamWaitEvent;
    cudaStreamAddCallback, cudaStreamAddCallback_ptsz(
        stream: CUstream, callback: CUstreamCallback, data: *mut c_void, flags: u32,
    ) = cuStreamAddCallback;
    cudaStreamAttachMemAsync, cudaStreamAttachMemAsync_ptsz(
        stream: CUstream, start: CUdeviceptr, bytes: usize, flags: u32,
    ) = cuStreamAttachMemAsync;

    cudaStreamGetFlags, cudaStreamGetFlags_ptsz(stream: CUstream, flags: *mut u32) = cuStreamGetFlags;
    cudaStreamGetPriority, cudaStreamGetPriority_ptsz(stream: CUstream, priority: *mut i32)
        = cuStreamGetPriority;
    #[cfg(since_12)]
    cudaStreamGetId, cudaStreamGetId_ptsz(stream: CUstream, id: *mut u64) = cuStreamGetId;
    #[cfg(since_12)]
    cudaStreamGetDevice, cudaStreamGetDevice_ptsz(stream: CUstream, device: *mut CUdevice)
        = cuStreamGetDevice;
    cudaStreamGetAttribute, cudaStreamGetAttribute_ptsz(
        stream: CUstream, attribute: CUstreamAttrID, value: *mut CUstreamAttrValue,
    ) = cuStreamGetAttribute;
    cudaStreamSetAttribute, cudaStreamSetAttribute_ptsz(
        stream: CUstream, attribute: CUstreamAttrID, value: *const CUstreamAttrValue,
    ) = cuStreamSetAttribute;
    cudaStreamCopyAttributes, cudaStreamCopyAttributes_ptsz(to: CUstream, from: CUstream)
        = cuStreamCopyAttributes;

    cudaEventCreate(event: *mut CUevent) => cuda.cuEventCreate(event, CU_EVENT_DEFAULT);
    cudaEventCreateWithFlags(event: *mut CUevent, flags: u32) = cuEventCreate;
    cudaEventDestroy(event: CUevent) = cuEventDestroy_v2;
    cudaEventRecord, cudaEventRecord_ptsz(event: CUevent, stream: CUstream) = cuEventRecord;
    cudaEventRecordWithFlags, cudaEventRecordWithFlags_ptsz(event: CUevent, stream: CUstream, flags: u32)
        = cuEventRecordWithFlags;
    cudaEventQuery(event: CUevent) = cuEventQuery;
    cudaEventSynchronize(event: CUevent) = cuEventSynchronize;
    cudaEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent) = cuEventElapsedTime;
    #[cfg(all(since_12, not(since_13)))]
    cudaEventElapsedTime_v2(milliseconds: *mut f32, start: CUevent, end: CUevent) = cuEventElapsedTime_v2;
}
