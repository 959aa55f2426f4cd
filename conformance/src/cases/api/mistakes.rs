//! One mistake for each function whose own group shows none. `conformance check --coverage` finds those.

use std::ptr::{null, null_mut};

use cuda_types::*;

use super::array::array;
use super::support::*;
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![
        before_init => alone(),
        after_a_failed_assertion => alone(),
        devices,
        contexts,
        no_context,
        modules,
        links,
        memory,
        copies,
        described_copies,
        batches,
        sets,
        streams,
        events,
        legacy_launches,
        capture,
        graphs,
        references,
        logs,
    ]
}

fn before_init(t: &mut Trial) {
    see!(t, "plain", cuTexObjectDestroy(0));
    see!(t, "plain", cuSurfObjectDestroy(0));
    see!(t, "plain", cuProfilerStop());
    let mut mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    see!(t, "plain", cuThreadExchangeStreamCaptureMode(&mut mode));
    see!(t, "plain", cuCtxResetPersistingL2Cache());
    status!(t, "plain", cuTexRefCreate(_));
}

/// The error sticks to every call that needs the context.
fn after_a_failed_assertion(t: &mut Trial) {
    let scope = Scope::new(t);
    let (words, stream, event, empty) =
        (scope.upload(&[0_u8; 64]), scope.stream(0), scope.event(0), scope.kernel(c"empty"));
    let module = must!(t, cuModuleLoadData(_, concat!(crate::ptx!("printing"), "\0").as_ptr().cast()));
    scope.launch(
        must!(t, cuModuleGetFunction(_, module, c"fail_everywhere".as_ptr())),
        1,
        NO_STREAM,
        &mut [],
    );
    see!(t, "first", cuCtxSynchronize());
    see!(t, "later", cuCtxSynchronize());
    see!(t, "later", cuStreamQuery(stream));
    see!(t, "later", cuStreamSynchronize(stream));
    see!(t, "later", cuEventRecord(event, stream));
    see!(t, "later", cuEventQuery(event));
    see!(t, "later", cuMemsetD8_v2(words, 0, 4));
    see!(t, "later", cuMemcpyDtoD_v2(words, words + 8, 4));
    see!(t, "later", cuLaunchKernel(empty, 1, 1, 1, 1, 1, 1, 0, stream, null_mut(), null_mut()));
    status!(t, "later", cuMemAlloc_v2(_, 4));
    status!(t, "later", cuMemAllocHost_v2(_, 4));
    status!(t, "later", cuMemGetInfo_v2(_, &mut 0));
    status!(t, "later", cuStreamCreate(_, 0));
    status!(t, "later", cuEventCreate(_, 0));
    status!(t, "later", cuModuleLoadData(_, KERNELS.as_ptr().cast()));
    status!(t, "later", cuCtxGetCurrent(_));
    status!(t, "later", cuCtxGetDevice(_));
    status!(t, "later", cuDeviceGetCount(_));
    see!(t, "later", cuMemFree_v2(words));
    see!(t, "later", cuEventDestroy_v2(event));
    see!(t, "later", cuStreamDestroy_v2(stream));
    see!(t, "later", cuModuleUnload(module));
}

fn devices(t: &mut Trial) {
    must!(t, cuInit(0));
    status!(t, "no such device", cuDeviceGetUuid(_, NO_DEVICE));
    see!(t, "no such device", cuDevicePrimaryCtxRelease(NO_DEVICE));
    see!(t, "no such device", cuDevicePrimaryCtxReset(NO_DEVICE));
    status!(t, "no such device", cuDevicePrimaryCtxGetState(NO_DEVICE, _, &mut 0));
    status!(t, "no such device", cuCtxCreate_v4(_, null_mut(), 0, NO_DEVICE));
    status!(t, "no such table", cuGetExportTable(_, &CUuuid::default()));
}

fn contexts(t: &mut Trial) {
    let _scope = Scope::primary(t);
    see!(t, "null", cuCtxDestroy(CUcontext::NULL));
    see!(t, "null", cuCtxPushCurrent(CUcontext::NULL));
    see!(t, "null", cuCtxDetach(CUcontext::NULL));
}

fn no_context(t: &mut Trial) {
    must!(t, cuInit(0));
    while call!(t, cuCtxPopCurrent_v2(_)).is_ok() {}
    status!(t, "none", cuCtxPopCurrent(_));
    status!(t, "none", cuCtxGetDevice_v2(_, CUcontext::NULL));
    see!(t, "none", cuCtxSynchronize_v2(CUcontext::NULL));
    status!(t, "none", cuCtxGetCacheConfig(_));
    status!(t, "none", cuCtxGetSharedMemConfig(_));
    status!(t, "none", cuCtxGetStreamPriorityRange(_, &mut 0));
    see!(t, "none", cuCtxResetPersistingL2Cache());
    see!(t, "none", cuProfilerStop());
    status!(t, "none", cuTexRefCreate(_));
    status!(t, "none", cuStreamGetPriority(NO_STREAM, _));
    status!(t, "none", cuStreamGetCtx(NO_STREAM, _));
    status!(t, "none", cuStreamGetCtx_v2(NO_STREAM, _, null_mut()));
    status!(t, "none", cuStreamGetGreenCtx(NO_STREAM, _));
    see!(t, "none", cuStreamCopyAttributes(NO_STREAM, NO_STREAM));
    status!(t, "none", cuLinkCreate(0, null_mut(), null_mut(), _));
}

fn modules(t: &mut Trial) {
    let _scope = Scope::primary(t);
    status!(t, "null", cuModuleEnumerateFunctions(_, 1, CUmodule::NULL));
    status!(t, "null", cuLibraryGetKernelCount(_, CUlibrary::NULL));
    status!(t, "null", cuLibraryEnumerateKernels(_, 1, CUlibrary::NULL));
    status!(t, "null", cuKernelGetLibrary(_, CUkernel::NULL));
}

fn links(t: &mut Trial) {
    let _scope = Scope::primary(t);
    let (link, kind) = (must!(t, cuLinkCreate(0, null_mut(), null_mut(), _)), CU_JIT_INPUT_PTX);
    see!(t, "no such file", cuLinkAddFile(link, kind, c"no/such/file".as_ptr(), 0, null_mut(), null_mut()));
    let mut source = ptx(".entry {").into_bytes_with_nul();
    let (start, bytes) = (source.as_mut_ptr().cast(), source.len());
    see!(t, "bad PTX", cuLinkAddData(link, kind, start, bytes, null(), 0, null_mut(), null_mut()));
    must!(t, cuLinkDestroy(link));
}

fn memory(t: &mut Trial) {
    let scope = Scope::primary(t);
    let device = scope.upload(&[0_u8; 64]);
    see!(t, "null", cuMemHostRegister(null_mut(), 4096, 0));
    see!(t, "not managed", cuMemAdvise_v2(device, 64, CU_MEM_ADVISE_SET_READ_MOSTLY, ON_DEVICE));
    let (mut answer, mut attribute) = (0_u32, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY);
    let mut place = (&raw mut answer).cast();
    see!(t, "not managed", cuMemRangeGetAttributes(&mut place, &mut 4, &mut attribute, 1, device, 64));
    let (mut nowhere, pinned) = (CUmemLocation { id: NO_DEVICE, ..ON_DEVICE }, CU_MEM_ALLOCATION_TYPE_PINNED);
    status!(t, "no such device", cuMemGetDefaultMemPool(_, &mut nowhere, pinned));
    see!(
        t,
        "no such device",
        cuMemSetMemPool(&mut nowhere, pinned, must!(t, cuDeviceGetDefaultMemPool(_, 0)))
    );
    status!(t, "null", cuMemGetAllocationPropertiesFromHandle(_, 0));
}

fn copies(t: &mut Trial) {
    let scope = Scope::primary(t);
    let (device, mut host, context) = (scope.upload(&[0_u8; 64]), [0_u8; 64], scope.context);
    let (host, line) = (host.as_mut_ptr().cast(), array(t, [4, 0, 0], 0));
    see!(t, "to null", cuMemcpyAsync(0, device, 64, NO_STREAM));
    see!(t, "to null", cuMemcpyPeerAsync(0, context, device, context, 64, NO_STREAM));
    see!(t, "to null", cuMemcpyHtoDAsync_v2(0, host, 64, NO_STREAM));
    see!(t, "from null", cuMemcpyDtoHAsync_v2(host, 0, 64, NO_STREAM));
    see!(t, "past the array", cuMemcpyHtoAAsync_v2(line, 0, host, 64, NO_STREAM));
    see!(t, "past the array", cuMemcpyAtoHAsync_v2(host, line, 0, 64, NO_STREAM));
}

/// These name no kind of memory.
fn described_copies(t: &mut Trial) {
    let scope = Scope::primary(t);
    let rows = CUDA_MEMCPY2D { WidthInBytes: 4, Height: 1, ..Default::default() };
    see!(t, "blank", cuMemcpy2DUnaligned_v2(&rows));
    see!(t, "blank", cuMemcpy2DAsync_v2(&rows, NO_STREAM));
    let slices = CUDA_MEMCPY3D { WidthInBytes: 4, Height: 1, Depth: 1, ..Default::default() };
    see!(t, "blank", cuMemcpy3DAsync_v2(&slices, NO_STREAM));
    let mut peers = CUDA_MEMCPY3D_PEER { WidthInBytes: 4, Height: 1, Depth: 1, ..Default::default() };
    (peers.srcContext, peers.dstContext) = (scope.context, scope.context);
    see!(t, "blank", cuMemcpy3DPeer(&peers));
    see!(t, "blank", cuMemcpy3DPeerAsync(&peers, NO_STREAM));
}

fn batches(t: &mut Trial) {
    let scope = Scope::primary(t);
    let (mut device, stream, mut failed) = (scope.upload(&[0_u8; 64]), scope.stream(0), 0);
    let mut unordered = CUmemcpyAttributes::default();
    see!(
        t,
        "no order",
        cuMemcpyBatchAsync(
            &mut (device + 32),
            &mut device,
            &mut 4,
            1,
            &mut unordered,
            &mut 0,
            1,
            &mut failed,
            stream
        )
    );
    see!(t, "flags", cuMemcpy3DBatchAsync(1, &mut Default::default(), &mut failed, 1, stream));
}

fn sets(t: &mut Trial) {
    let scope = Scope::primary(t);
    let odd = scope.upload(&[0_u8; 64]) + 1;
    see!(t, "null", cuMemsetD8Async(0, 0, 4, NO_STREAM));
    see!(t, "null", cuMemsetD2D8Async(0, 8, 0, 2, 2, NO_STREAM));
    see!(t, "odd", cuMemsetD16Async(odd, 0, 4, NO_STREAM));
    see!(t, "odd", cuMemsetD32Async(odd, 0, 4, NO_STREAM));
    see!(t, "odd", cuMemsetD2D16_v2(odd, 8, 0, 2, 2));
    see!(t, "odd", cuMemsetD2D16Async(odd, 8, 0, 2, 2, NO_STREAM));
    see!(t, "odd", cuMemsetD2D32Async(odd, 8, 0, 2, 2, NO_STREAM));
}

fn streams(t: &mut Trial) {
    let scope = Scope::primary(t);
    see!(t, "null", cuStreamDestroy(NO_STREAM));
    see!(t, "odd", cuStreamWaitValue64_v2(NO_STREAM, scope.upload(&[0_u64; 2]) + 4, 0, 0));
}

fn events(t: &mut Trial) {
    let scope = Scope::primary(t);
    see!(t, "null", cuEventDestroy(CUevent::NULL));
    status!(t, "never recorded", cuEventElapsedTime(_, scope.event(0), scope.event(0)));
}

fn legacy_launches(t: &mut Trial) {
    let scope = Scope::primary(t);
    let (empty, mut word) = (scope.kernel(c"empty"), 0_u32);
    see!(t, "far out", cuParamSetf(empty, 1 << 20, 1.0));
    see!(t, "far out", cuParamSetv(empty, 1 << 20, (&raw mut word).cast(), 4));
    must!(t, cuFuncSetBlockShape(empty, 1, 1, 1));
    see!(t, "no blocks", cuLaunchGridAsync(empty, 0, 1, NO_STREAM));
    see!(t, "null", cuFuncSetSharedSize(CUfunction::NULL, 0));
    see!(t, "null", cuLaunch(CUfunction::NULL));
}

fn capture(t: &mut Trial) {
    let scope = Scope::primary(t);
    see!(t, "the legacy stream", cuStreamBeginCapture(NO_STREAM));
    see!(t, "not capturing", cuStreamUpdateCaptureDependencies_v2(scope.stream(0), null_mut(), null(), 0, 0));
}

fn graphs(t: &mut Trial) {
    let _scope = Scope::primary(t);
    let graph = must!(t, cuGraphCreate(_, 0));
    let empty = must!(t, cuGraphAddEmptyNode(_, graph, null(), 0));
    let exec = must!(t, cuGraphInstantiateWithFlags(_, graph, 0));
    status!(t, "null", cuGraphAddKernelNode(_, graph, null(), 0, null()));
    status!(t, "null", cuGraphAddNode_v2(_, graph, null(), null(), 0, null_mut()));
    status!(t, "another kind", cuGraphKernelNodeGetParams(empty, _));
    status!(t, "another kind", cuGraphEventWaitNodeGetEvent(empty, _));
    see!(t, "null", cuGraphKernelNodeSetParams(empty, null()));
    see!(t, "null", cuGraphBatchMemOpNodeSetParams(empty, null()));
    see!(t, "null", cuGraphExecKernelNodeSetParams(exec, empty, null()));
    status!(t, "null", cuGraphInstantiate(_, CUgraph::NULL, null_mut(), null_mut(), 0));
    status!(t, "null", cuGraphInstantiate_v2(_, CUgraph::NULL, null_mut(), null_mut(), 0));
}

fn references(t: &mut Trial) {
    let _scope = Scope::primary(t);
    let (none, mut colour) = (CUtexref::NULL, [0.0; 4]);
    see!(t, "null", cuTexRefSetFilterMode(none, CU_TR_FILTER_MODE_POINT));
    see!(t, "null", cuTexRefSetMipmapLevelBias(none, 0.0));
    see!(t, "null", cuTexRefSetMipmapLevelClamp(none, 0.0, 1.0));
    see!(t, "null", cuTexRefSetMaxAnisotropy(none, 1));
    see!(t, "null", cuTexRefSetBorderColor(none, colour.as_mut_ptr()));
    status!(t, "null", cuTexRefGetFilterMode(_, none));
    status!(t, "null", cuTexRefGetFormat(_, &mut 0, none));
    status!(t, "null", cuTexRefGetMipmapFilterMode(_, none));
    status!(t, "null", cuTexRefGetMipmapLevelBias(_, none));
    status!(t, "null", cuTexRefGetMipmapLevelClamp(_, &mut 0.0, none));
    status!(t, "null", cuTexRefGetMaxAnisotropy(_, none));
    see!(t, "null", cuTexRefGetBorderColor(colour.as_mut_ptr(), none));
}

fn logs(t: &mut Trial) {
    let _scope = Scope::primary(t);
    see!(t, "null", cuLogsCurrent(null_mut(), 0));
    see!(t, "null", cuLogsDumpToFile(null_mut(), null(), 0));
    see!(t, "null", cuLogsDumpToMemory(null_mut(), null_mut(), null_mut(), 0));
    see!(t, "null", cuLogsUnregisterCallback(CUlogsCallbackHandle::NULL));
}
