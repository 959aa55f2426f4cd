//! Sharing with other processes and with graphics APIs. The driver says which of these it serves.

use std::mem::offset_of;

use cuda_types::*;

use crate::array::{self, ChannelFormat};
use crate::copy::Extent;
use crate::exports::In;

/// One of the driver's descriptors. The runtime's may lack the reserved end.
macro_rules! unreserved {
    ($given:ident: $type:ty) => {
        &$given.prefix(offset_of!($type, reserved))?
    };
}

type Semaphores = *const CUexternalSemaphore;
type Signals = *const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS;
type Waits = *const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS;

exports! { in_context |cuda|
    cudaImportExternalMemory(memory: *mut CUexternalMemory, handle: In<CUDA_EXTERNAL_MEMORY_HANDLE_DESC>)
        => cuda.cuImportExternalMemory(memory, unreserved!(handle: CUDA_EXTERNAL_MEMORY_HANDLE_DESC));
    cudaExternalMemoryGetMappedBuffer(
        start: *mut CUdeviceptr, memory: CUexternalMemory, range: In<CUDA_EXTERNAL_MEMORY_BUFFER_DESC>,
    ) => {
        let range = unreserved!(range: CUDA_EXTERNAL_MEMORY_BUFFER_DESC);
        cuda.cuExternalMemoryGetMappedBuffer(start, memory, range)
    };
    cudaExternalMemoryGetMappedMipmappedArray(
        array: *mut CUmipmappedArray, memory: CUexternalMemory, image: In<Image>,
    ) => {
            let Image { offset, channels, extent, flags, levels: numLevels } = image.get()?;
            let arrayDesc = array::describe(channels, extent, flags)?;
            let image =
                CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC { offset, arrayDesc, numLevels, reserved: [0; 16] };
            cuda.cuExternalMemoryGetMappedMipmappedArray(array, memory, &image)
        };
    cudaDestroyExternalMemory(memory: CUexternalMemory) = cuDestroyExternalMemory;

    cudaImportExternalSemaphore(
        semaphore: *mut CUexternalSemaphore, handle: In<CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC>,
    ) => cuda.cuImportExternalSemaphore(semaphore, unreserved!(handle: CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC));
    cudaDestroyExternalSemaphore(semaphore: CUexternalSemaphore) = cuDestroyExternalSemaphore;
    #[cfg(not(since_13))]
    cudaSignalExternalSemaphoresAsync_v2, cudaSignalExternalSemaphoresAsync_v2_ptsz(
        semaphores: Semaphores, values: Signals, count: u32, stream: CUstream,
    ) = cuSignalExternalSemaphoresAsync;
    #[cfg(not(since_13))]
    cudaWaitExternalSemaphoresAsync_v2, cudaWaitExternalSemaphoresAsync_v2_ptsz(
        semaphores: Semaphores, values: Waits, count: u32, stream: CUstream,
    ) = cuWaitExternalSemaphoresAsync;
    #[cfg(since_13)]
    cudaSignalExternalSemaphoresAsync, cudaSignalExternalSemaphoresAsync_ptsz(
        semaphores: Semaphores, values: Signals, count: u32, stream: CUstream,
    ) = cuSignalExternalSemaphoresAsync;
    #[cfg(since_13)]
    cudaWaitExternalSemaphoresAsync, cudaWaitExternalSemaphoresAsync_ptsz(
        semaphores: Semaphores, values: Waits, count: u32, stream: CUstream,
    ) = cuWaitExternalSemaphoresAsync;

    cudaGraphAddExternalSemaphoresSignalNode(
        new: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        signals: *const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS,
    ) = cuGraphAddExternalSemaphoresSignalNode;
    cudaGraphExternalSemaphoresSignalNodeGetParams(
        node: CUgraphNode, signals: *mut CUDA_EXT_SEM_SIGNAL_NODE_PARAMS,
    ) = cuGraphExternalSemaphoresSignalNodeGetParams;
    cudaGraphExternalSemaphoresSignalNodeSetParams(
        node: CUgraphNode, signals: *const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS,
    ) = cuGraphExternalSemaphoresSignalNodeSetParams;
    cudaGraphExecExternalSemaphoresSignalNodeSetParams(
        exec: CUgraphExec, node: CUgraphNode, signals: *const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS,
    ) = cuGraphExecExternalSemaphoresSignalNodeSetParams;
    cudaGraphAddExternalSemaphoresWaitNode(
        new: *mut CUgraphNode, graph: CUgraph, after: *const CUgraphNode, count: usize,
        waits: *const CUDA_EXT_SEM_WAIT_NODE_PARAMS,
    ) = cuGraphAddExternalSemaphoresWaitNode;
    cudaGraphExternalSemaphoresWaitNodeGetParams(node: CUgraphNode, waits: *mut CUDA_EXT_SEM_WAIT_NODE_PARAMS)
        = cuGraphExternalSemaphoresWaitNodeGetParams;
    cudaGraphExternalSemaphoresWaitNodeSetParams(
        node: CUgraphNode, waits: *const CUDA_EXT_SEM_WAIT_NODE_PARAMS,
    ) = cuGraphExternalSemaphoresWaitNodeSetParams;
    cudaGraphExecExternalSemaphoresWaitNodeSetParams(
        exec: CUgraphExec, node: CUgraphNode, waits: *const CUDA_EXT_SEM_WAIT_NODE_PARAMS,
    ) = cuGraphExecExternalSemaphoresWaitNodeSetParams;

    cudaIpcGetMemHandle(handle: *mut CUipcMemHandle, start: CUdeviceptr) = cuIpcGetMemHandle;
    cudaIpcOpenMemHandle(start: *mut CUdeviceptr, handle: CUipcMemHandle, flags: u32) = cuIpcOpenMemHandle_v2;
    cudaIpcCloseMemHandle(start: CUdeviceptr) = cuIpcCloseMemHandle;
    cudaIpcGetEventHandle(handle: *mut CUipcEventHandle, event: CUevent) = cuIpcGetEventHandle;
    cudaIpcOpenEventHandle(event: *mut CUevent, handle: CUipcEventHandle) = cuIpcOpenEventHandle;
}

/// `cudaExternalMemoryMipmappedArrayDesc`, without its reserved end.
#[repr(C)]
struct Image {
    offset: u64,
    channels: ChannelFormat,
    extent: Extent,
    flags: u32,
    levels: u32,
}

// These take the parameters of CUDA 11.1 and earlier.
#[cfg(not(since_13))]
refused! {
    cudaSignalExternalSemaphoresAsync, cudaSignalExternalSemaphoresAsync_ptsz,
    cudaWaitExternalSemaphoresAsync, cudaWaitExternalSemaphoresAsync_ptsz,
}

refused! {
    cudaDeviceFlushGPUDirectRDMAWrites, cudaDeviceGetNvSciSyncAttributes,
    cudaGraphicsMapResources, cudaGraphicsUnmapResources, cudaGraphicsUnregisterResource,
    cudaGraphicsResourceSetMapFlags, cudaGraphicsResourceGetMappedPointer,
    cudaGraphicsResourceGetMappedMipmappedArray, cudaGraphicsSubResourceGetMappedArray,
    cudaGraphicsGLRegisterBuffer, cudaGraphicsGLRegisterImage, cudaGLGetDevices, cudaGLSetGLDevice,
    cudaGLRegisterBufferObject, cudaGLUnregisterBufferObject, cudaGLSetBufferObjectMapFlags,
    cudaGLMapBufferObject, cudaGLMapBufferObjectAsync, cudaGLUnmapBufferObject, cudaGLUnmapBufferObjectAsync,
}

#[cfg(unix)]
refused! {
    cudaGraphicsEGLRegisterImage, cudaGraphicsResourceGetMappedEglFrame, cudaEventCreateFromEGLSync,
    cudaEGLStreamConsumerConnect, cudaEGLStreamConsumerConnectWithFlags, cudaEGLStreamConsumerDisconnect,
    cudaEGLStreamConsumerAcquireFrame, cudaEGLStreamConsumerReleaseFrame,
    cudaEGLStreamProducerConnect, cudaEGLStreamProducerDisconnect,
    cudaEGLStreamProducerPresentFrame, cudaEGLStreamProducerReturnFrame,
    cudaVDPAUGetDevice, cudaVDPAUSetVDPAUDevice,
    cudaGraphicsVDPAURegisterOutputSurface, cudaGraphicsVDPAURegisterVideoSurface,
}

#[cfg(windows)]
refused! {
    cudaWGLGetDevice,
    cudaD3D9GetDevice, cudaD3D9GetDevices, cudaD3D9SetDirect3DDevice, cudaD3D9GetDirect3DDevice,
    cudaD3D10GetDevice, cudaD3D10GetDevices, cudaD3D10SetDirect3DDevice, cudaD3D10GetDirect3DDevice,
    cudaD3D11GetDevice, cudaD3D11GetDevices, cudaD3D11SetDirect3DDevice, cudaD3D11GetDirect3DDevice,
    cudaGraphicsD3D9RegisterResource, cudaGraphicsD3D10RegisterResource, cudaGraphicsD3D11RegisterResource,
}
