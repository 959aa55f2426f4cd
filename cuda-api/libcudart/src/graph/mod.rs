//! Graphs: their structure, capture, instantiation and launch.

mod nodes;

use cuda_types::*;

type Nodes = *const CUgraphNode;

exports! { in_context |cuda|
    cudaGraphCreate(graph: *mut CUgraph, flags: u32) = cuGraphCreate;
    cudaGraphClone(clone: *mut CUgraph, graph: CUgraph) = cuGraphClone;
    cudaGraphDestroy(graph: CUgraph) = cuGraphDestroy;
    cudaGraphDestroyNode(node: CUgraphNode) = cuGraphDestroyNode;
    cudaGraphGetNodes(graph: CUgraph, nodes: *mut CUgraphNode, count: *mut usize) = cuGraphGetNodes;
    cudaGraphGetRootNodes(graph: CUgraph, nodes: *mut CUgraphNode, count: *mut usize) = cuGraphGetRootNodes;
    cudaGraphNodeFindInClone(found: *mut CUgraphNode, node: CUgraphNode, clone: CUgraph)
        = cuGraphNodeFindInClone;
    cudaGraphNodeGetType(node: CUgraphNode, kind: *mut CUgraphNodeType) = cuGraphNodeGetType;
    cudaGraphDebugDotPrint(graph: CUgraph, path: *const c_char, flags: u32) = cuGraphDebugDotPrint;

    cudaGraphInstantiateWithFlags(exec: *mut CUgraphExec, graph: CUgraph, flags: u64)
        = cuGraphInstantiateWithFlags;
    cudaGraphExecDestroy(exec: CUgraphExec) = cuGraphExecDestroy;
    cudaGraphUpload, cudaGraphUpload_ptsz(exec: CUgraphExec, stream: CUstream) = cuGraphUpload;
    cudaGraphLaunch, cudaGraphLaunch_ptsz(exec: CUgraphExec, stream: CUstream) = cuGraphLaunch;
    cudaGraphNodeGetEnabled(exec: CUgraphExec, node: CUgraphNode, enabled: *mut u32) = cuGraphNodeGetEnabled;
    cudaGraphNodeSetEnabled(exec: CUgraphExec, node: CUgraphNode, enabled: u32) = cuGraphNodeSetEnabled;

    cudaStreamBeginCapture, cudaStreamBeginCapture_ptsz(stream: CUstream, mode: CUstreamCaptureMode)
        = cuStreamBeginCapture_v2;
    cudaStreamEndCapture, cudaStreamEndCapture_ptsz(stream: CUstream, graph: *mut CUgraph)
        = cuStreamEndCapture;
    cudaStreamIsCapturing, cudaStreamIsCapturing_ptsz(stream: CUstream, status: *mut CUstreamCaptureStatus)
        = cuStreamIsCapturing;
    cudaThreadExchangeStreamCaptureMode(mode: *mut CUstreamCaptureMode) = cuThreadExchangeStreamCaptureMode;

    cudaDeviceGraphMemTrim(device: CUdevice) = cuDeviceGraphMemTrim;
    cudaDeviceGetGraphMemAttribute(device: CUdevice, attribute: CUgraphMem_attribute, value: *mut c_void)
        = cuDeviceGetGraphMemAttribute;
    cudaDeviceSetGraphMemAttribute(device: CUdevice, attribute: CUgraphMem_attribute, value: *mut c_void)
        = cuDeviceSetGraphMemAttribute;

    cudaUserObjectCreate(
        object: *mut CUuserObject, data: *mut c_void, destroy: CUhostFn, count: u32, flags: u32,
    ) = cuUserObjectCreate;
    cudaUserObjectRetain(object: CUuserObject, count: u32) = cuUserObjectRetain;
    cudaUserObjectRelease(object: CUuserObject, count: u32) = cuUserObjectRelease;
    cudaGraphRetainUserObject(graph: CUgraph, object: CUuserObject, count: u32, flags: u32)
        = cuGraphRetainUserObject;
    cudaGraphReleaseUserObject(graph: CUgraph, object: CUuserObject, count: u32) = cuGraphReleaseUserObject;
}

#[cfg(not(since_12))]
exports! { in_context |cuda|
    cudaGraphInstantiate(
        exec: *mut CUgraphExec, graph: CUgraph, culprit: *mut CUgraphNode, log: *mut c_char, room: usize,
    ) = cuGraphInstantiate_v2;
    cudaGraphExecUpdate(
        exec: CUgraphExec, graph: CUgraph, culprit: *mut CUgraphNode, result: *mut CUgraphExecUpdateResult,
    ) = cuGraphExecUpdate;
}

#[cfg(since_12)]
exports! { in_context |cuda|
    cudaGraphInstantiate(exec: *mut CUgraphExec, graph: CUgraph, flags: u64) = cuGraphInstantiateWithFlags;
    cudaGraphInstantiateWithParams, cudaGraphInstantiateWithParams_ptsz(
        exec: *mut CUgraphExec, graph: CUgraph, parameters: *mut CUDA_GRAPH_INSTANTIATE_PARAMS,
    ) = cuGraphInstantiateWithParams;
    cudaGraphExecGetFlags(exec: CUgraphExec, flags: *mut u64) = cuGraphExecGetFlags;
    cudaGraphExecUpdate(exec: CUgraphExec, graph: CUgraph, result: *mut CUgraphExecUpdateResultInfo)
        = cuGraphExecUpdate_v2;
    cudaGraphConditionalHandleCreate(
        handle: *mut CUgraphConditionalHandle, graph: CUgraph, value: u32, flags: u32,
    ) => cuda.cuGraphConditionalHandleCreate(handle, graph, crate::context::current(cuda)?, value, flags);
    cudaStreamBeginCaptureToGraph, cudaStreamBeginCaptureToGraph_ptsz(
        stream: CUstream, graph: CUgraph, after: Nodes, edges: *const CUgraphEdgeData, count: usize,
        mode: CUstreamCaptureMode,
    ) = cuStreamBeginCaptureToGraph;
}

#[cfg(not(since_13))]
exports! { in_context |cuda|
    cudaGraphAddDependencies(graph: CUgraph, from: Nodes, to: Nodes, count: usize) = cuGraphAddDependencies;
    cudaGraphRemoveDependencies(graph: CUgraph, from: Nodes, to: Nodes, count: usize)
        = cuGraphRemoveDependencies;
    cudaGraphGetEdges(graph: CUgraph, from: *mut CUgraphNode, to: *mut CUgraphNode, count: *mut usize)
        = cuGraphGetEdges;
    cudaGraphNodeGetDependencies(node: CUgraphNode, found: *mut CUgraphNode, count: *mut usize)
        = cuGraphNodeGetDependencies;
    cudaGraphNodeGetDependentNodes(node: CUgraphNode, found: *mut CUgraphNode, count: *mut usize)
        = cuGraphNodeGetDependentNodes;
    cudaStreamGetCaptureInfo, cudaStreamGetCaptureInfo_ptsz(
        stream: CUstream, status: *mut CUstreamCaptureStatus, id: *mut u64,
    ) = cuStreamGetCaptureInfo;
    cudaStreamGetCaptureInfo_v2, cudaStreamGetCaptureInfo_v2_ptsz(
        stream: CUstream, status: *mut CUstreamCaptureStatus, id: *mut u64, graph: *mut CUgraph,
        after: *mut Nodes, count: *mut usize,
    ) = cuStreamGetCaptureInfo_v2;
    cudaStreamUpdateCaptureDependencies, cudaStreamUpdateCaptureDependencies_ptsz(
        stream: CUstream, after: *mut CUgraphNode, count: usize, flags: u32,
    ) = cuStreamUpdateCaptureDependencies;
}

/// The functions whose edges have data. CUDA 12 added them under new names, and CUDA 13 gave them the old
/// ones.
#[cfg(since_12)]
macro_rules! with_edge_data {
    (
        $add:ident $remove:ident $edges:ident $dependencies:ident $dependents:ident
        $info:ident $info_twin:ident $update:ident $update_twin:ident
    ) => {
        exports! { in_context |cuda|
            $add(graph: CUgraph, from: Nodes, to: Nodes, edges: *const CUgraphEdgeData, count: usize)
                = cuGraphAddDependencies_v2;
            $remove(graph: CUgraph, from: Nodes, to: Nodes, edges: *const CUgraphEdgeData, count: usize)
                = cuGraphRemoveDependencies_v2;
            $edges(
                graph: CUgraph, from: *mut CUgraphNode, to: *mut CUgraphNode, edges: *mut CUgraphEdgeData,
                count: *mut usize,
            ) = cuGraphGetEdges_v2;
            $dependencies(
                node: CUgraphNode, found: *mut CUgraphNode, edges: *mut CUgraphEdgeData, count: *mut usize,
            ) = cuGraphNodeGetDependencies_v2;
            $dependents(
                node: CUgraphNode, found: *mut CUgraphNode, edges: *mut CUgraphEdgeData, count: *mut usize,
            ) = cuGraphNodeGetDependentNodes_v2;
            $info, $info_twin(
                stream: CUstream, status: *mut CUstreamCaptureStatus, id: *mut u64, graph: *mut CUgraph,
                after: *mut Nodes, edges: *mut *const CUgraphEdgeData, count: *mut usize,
            ) = cuStreamGetCaptureInfo_v3;
            $update, $update_twin(
                stream: CUstream, after: *mut CUgraphNode, edges: *const CUgraphEdgeData, count: usize,
                flags: u32,
            ) = cuStreamUpdateCaptureDependencies_v2;
        }
    };
}

#[cfg(all(since_12, not(since_13)))]
with_edge_data! {
    cudaGraphAddDependencies_v2 cudaGraphRemoveDependencies_v2 cudaGraphGetEdges_v2
    cudaGraphNodeGetDependencies_v2 cudaGraphNodeGetDependentNodes_v2
    cudaStreamGetCaptureInfo_v3 cudaStreamGetCaptureInfo_v3_ptsz
    cudaStreamUpdateCaptureDependencies_v2 cudaStreamUpdateCaptureDependencies_v2_ptsz
}

#[cfg(since_13)]
with_edge_data! {
    cudaGraphAddDependencies cudaGraphRemoveDependencies cudaGraphGetEdges
    cudaGraphNodeGetDependencies cudaGraphNodeGetDependentNodes
    cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_ptsz
    cudaStreamUpdateCaptureDependencies cudaStreamUpdateCaptureDependencies_ptsz
}
