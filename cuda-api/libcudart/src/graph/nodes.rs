//! Each kind of node. Only kernels and copies have parameters that differ from the driver's.

use cuda_types::*;

use super::Nodes;
use crate::context::current;
use crate::copy::{Copy3D, Direction, Linear};
use crate::exports::{In, Out, Outcome, Result, ask};
use crate::launch::Dim3;
use crate::registry;

type New = *mut CUgraphNode;
type Node = CUgraphNode;
type Pointer = CUdeviceptr;
type Symbol = *const c_void;

exports! { in_context |cuda|
    cudaGraphAddEmptyNode(new: New, graph: CUgraph, after: Nodes, count: usize) = cuGraphAddEmptyNode;

    cudaGraphAddKernelNode(new: New, graph: CUgraph, after: Nodes, count: usize, launch: In<KernelNode>)
        => cuda.cuGraphAddKernelNode_v2(new, graph, after, count, &launch.get()?.to_driver(cuda)?);
    cudaGraphKernelNodeGetParams(node: Node, launch: Out<KernelNode>)
        => launch.set(KernelNode::of(cuda, node)?);
    cudaGraphKernelNodeSetParams(node: Node, launch: In<KernelNode>)
        => cuda.cuGraphKernelNodeSetParams_v2(node, &launch.get()?.to_driver(cuda)?);
    cudaGraphExecKernelNodeSetParams(exec: CUgraphExec, node: Node, launch: In<KernelNode>)
        => cuda.cuGraphExecKernelNodeSetParams_v2(exec, node, &launch.get()?.to_driver(cuda)?);
    cudaGraphKernelNodeGetAttribute(node: Node, id: CUkernelNodeAttrID, value: *mut CUkernelNodeAttrValue)
        = cuGraphKernelNodeGetAttribute;
    cudaGraphKernelNodeSetAttribute(node: Node, id: CUkernelNodeAttrID, value: *const CUkernelNodeAttrValue)
        = cuGraphKernelNodeSetAttribute;
    cudaGraphKernelNodeCopyAttributes(to: Node, from: Node) = cuGraphKernelNodeCopyAttributes;

    cudaGraphAddMemcpyNode(new: New, graph: CUgraph, after: Nodes, count: usize, copy: In<Copy3D>)
        => cuda.cuGraphAddMemcpyNode(new, graph, after, count, &copy.get()?.to_driver(cuda)?, current(cuda)?);
    cudaGraphAddMemcpyNode1D(
        new: New, graph: CUgraph, after: Nodes, count: usize, to: Pointer, from: Pointer, bytes: usize,
        kind: Direction,
    ) => add_copy(cuda, new, graph, after, count, Linear { to, from, bytes, kind });
    cudaGraphAddMemcpyNodeToSymbol(
        new: New, graph: CUgraph, after: Nodes, count: usize, to: Symbol, from: Pointer, bytes: usize,
        offset: usize, kind: Direction,
    ) => add_copy(cuda, new, graph, after, count, Linear::to_symbol(cuda, to, from, bytes, offset, kind)?);
    cudaGraphAddMemcpyNodeFromSymbol(
        new: New, graph: CUgraph, after: Nodes, count: usize, to: Pointer, from: Symbol, bytes: usize,
        offset: usize, kind: Direction,
    ) => add_copy(cuda, new, graph, after, count, Linear::from_symbol(cuda, to, from, bytes, offset, kind)?);
    cudaGraphMemcpyNodeGetParams(node: Node, copy: Out<Copy3D>)
        => copy.set(Copy3D::from_driver(cuda, &ask(|found| cuda.cuGraphMemcpyNodeGetParams(node, found))?)?);
    cudaGraphMemcpyNodeSetParams(node: Node, copy: In<Copy3D>)
        => cuda.cuGraphMemcpyNodeSetParams(node, &copy.get()?.to_driver(cuda)?);
    cudaGraphMemcpyNodeSetParams1D(node: Node, to: Pointer, from: Pointer, bytes: usize, kind: Direction)
        => set_copy(cuda, None, node, Linear { to, from, bytes, kind });
    cudaGraphMemcpyNodeSetParamsToSymbol(
        node: Node, to: Symbol, from: Pointer, bytes: usize, offset: usize, kind: Direction,
    ) => set_copy(cuda, None, node, Linear::to_symbol(cuda, to, from, bytes, offset, kind)?);
    cudaGraphMemcpyNodeSetParamsFromSymbol(
        node: Node, to: Pointer, from: Symbol, bytes: usize, offset: usize, kind: Direction,
    ) => set_copy(cuda, None, node, Linear::from_symbol(cuda, to, from, bytes, offset, kind)?);
    cudaGraphExecMemcpyNodeSetParams(exec: CUgraphExec, node: Node, copy: In<Copy3D>)
        => cuda.cuGraphExecMemcpyNodeSetParams(exec, node, &copy.get()?.to_driver(cuda)?, current(cuda)?);
    cudaGraphExecMemcpyNodeSetParams1D(
        exec: CUgraphExec, node: Node, to: Pointer, from: Pointer, bytes: usize, kind: Direction,
    ) => set_copy(cuda, Some(exec), node, Linear { to, from, bytes, kind });
    cudaGraphExecMemcpyNodeSetParamsToSymbol(
        exec: CUgraphExec, node: Node, to: Symbol, from: Pointer, bytes: usize, offset: usize,
        kind: Direction,
    ) => set_copy(cuda, Some(exec), node, Linear::to_symbol(cuda, to, from, bytes, offset, kind)?);
    cudaGraphExecMemcpyNodeSetParamsFromSymbol(
        exec: CUgraphExec, node: Node, to: Pointer, from: Symbol, bytes: usize, offset: usize,
        kind: Direction,
    ) => set_copy(cuda, Some(exec), node, Linear::from_symbol(cuda, to, from, bytes, offset, kind)?);

    cudaGraphAddMemsetNode(
        new: New, graph: CUgraph, after: Nodes, count: usize, set: *const CUDA_MEMSET_NODE_PARAMS,
    ) => cuda.cuGraphAddMemsetNode(new, graph, after, count, set, current(cuda)?);
    cudaGraphMemsetNodeGetParams(node: Node, set: *mut CUDA_MEMSET_NODE_PARAMS) = cuGraphMemsetNodeGetParams;
    cudaGraphMemsetNodeSetParams(node: Node, set: *const CUDA_MEMSET_NODE_PARAMS)
        = cuGraphMemsetNodeSetParams;
    cudaGraphExecMemsetNodeSetParams(exec: CUgraphExec, node: Node, set: *const CUDA_MEMSET_NODE_PARAMS)
        => cuda.cuGraphExecMemsetNodeSetParams(exec, node, set, current(cuda)?);

    cudaGraphAddHostNode(
        new: New, graph: CUgraph, after: Nodes, count: usize, call: *const CUDA_HOST_NODE_PARAMS,
    ) = cuGraphAddHostNode;
    cudaGraphHostNodeGetParams(node: Node, call: *mut CUDA_HOST_NODE_PARAMS) = cuGraphHostNodeGetParams;
    cudaGraphHostNodeSetParams(node: Node, call: *const CUDA_HOST_NODE_PARAMS) = cuGraphHostNodeSetParams;
    cudaGraphExecHostNodeSetParams(exec: CUgraphExec, node: Node, call: *const CUDA_HOST_NODE_PARAMS)
        = cuGraphExecHostNodeSetParams;

    cudaGraphAddChildGraphNode(new: New, graph: CUgraph, after: Nodes, count: usize, child: CUgraph)
        = cuGraphAddChildGraphNode;
    cudaGraphChildGraphNodeGetGraph(node: Node, child: *mut CUgraph) = cuGraphChildGraphNodeGetGraph;
    cudaGraphExecChildGraphNodeSetParams(exec: CUgraphExec, node: Node, child: CUgraph)
        = cuGraphExecChildGraphNodeSetParams;

    cudaGraphAddEventRecordNode(new: New, graph: CUgraph, after: Nodes, count: usize, event: CUevent)
        = cuGraphAddEventRecordNode;
    cudaGraphEventRecordNodeGetEvent(node: Node, event: *mut CUevent) = cuGraphEventRecordNodeGetEvent;
    cudaGraphEventRecordNodeSetEvent(node: Node, event: CUevent) = cuGraphEventRecordNodeSetEvent;
    cudaGraphExecEventRecordNodeSetEvent(exec: CUgraphExec, node: Node, event: CUevent)
        = cuGraphExecEventRecordNodeSetEvent;
    cudaGraphAddEventWaitNode(new: New, graph: CUgraph, after: Nodes, count: usize, event: CUevent)
        = cuGraphAddEventWaitNode;
    cudaGraphEventWaitNodeGetEvent(node: Node, event: *mut CUevent) = cuGraphEventWaitNodeGetEvent;
    cudaGraphEventWaitNodeSetEvent(node: Node, event: CUevent) = cuGraphEventWaitNodeSetEvent;
    cudaGraphExecEventWaitNodeSetEvent(exec: CUgraphExec, node: Node, event: CUevent)
        = cuGraphExecEventWaitNodeSetEvent;

    cudaGraphAddMemAllocNode(
        new: New, graph: CUgraph, after: Nodes, count: usize, allocation: *mut CUDA_MEM_ALLOC_NODE_PARAMS,
    ) = cuGraphAddMemAllocNode;
    cudaGraphMemAllocNodeGetParams(node: Node, allocation: *mut CUDA_MEM_ALLOC_NODE_PARAMS)
        = cuGraphMemAllocNodeGetParams;
    cudaGraphAddMemFreeNode(new: New, graph: CUgraph, after: Nodes, count: usize, start: Pointer)
        = cuGraphAddMemFreeNode;
    cudaGraphMemFreeNodeGetParams(node: Node, start: *mut Pointer) = cuGraphMemFreeNodeGetParams;
}

#[cfg(since_12)]
exports! { in_context |cuda|
    #[cfg(not(since_13))]
    cudaGraphAddNode(new: New, graph: CUgraph, after: Nodes, count: usize, parameters: *mut CUgraphNodeParams)
        => any_node(cuda, parameters, |parameters| cuda.cuGraphAddNode(new, graph, after, count, parameters));
    #[cfg(not(since_13))]
    cudaGraphAddNode_v2(
        new: New, graph: CUgraph, after: Nodes, edges: *const CUgraphEdgeData, count: usize,
        parameters: *mut CUgraphNodeParams,
    ) => {
        any_node(cuda, parameters, |node| cuda.cuGraphAddNode_v2(new, graph, after, edges, count, node))
    };
    #[cfg(since_13)]
    cudaGraphAddNode(
        new: New, graph: CUgraph, after: Nodes, edges: *const CUgraphEdgeData, count: usize,
        parameters: *mut CUgraphNodeParams,
    ) => {
        any_node(cuda, parameters, |node| cuda.cuGraphAddNode_v2(new, graph, after, edges, count, node))
    };
    cudaGraphNodeSetParams(node: Node, parameters: *mut CUgraphNodeParams)
        => any_node(cuda, parameters, |parameters| cuda.cuGraphNodeSetParams(node, parameters));
    cudaGraphExecNodeSetParams(exec: CUgraphExec, node: Node, parameters: *mut CUgraphNodeParams)
        => any_node(cuda, parameters, |parameters| cuda.cuGraphExecNodeSetParams(exec, node, parameters));
}

unsafe fn add_copy(
    cuda: &Driver,
    new: New,
    graph: CUgraph,
    after: Nodes,
    count: usize,
    copy: Linear,
) -> Result {
    cuda.cuGraphAddMemcpyNode(new, graph, after, count, &copy.to_driver()?, current(cuda)?).check()
}

unsafe fn set_copy(cuda: &Driver, exec: Option<CUgraphExec>, node: Node, copy: Linear) -> Result {
    match exec {
        Some(exec) => {
            cuda.cuGraphExecMemcpyNodeSetParams(exec, node, &copy.to_driver()?, current(cuda)?).check()
        }
        None => cuda.cuGraphMemcpyNodeSetParams(node, &copy.to_driver()?).check(),
    }
}

/// `cudaKernelNodeParams`.
#[derive(Clone, Copy)]
#[repr(C)]
struct KernelNode {
    function: *const c_void,
    grid: Dim3,
    block: Dim3,
    shared_bytes: u32,
    arguments: *mut *mut c_void,
    extra: *mut *mut c_void,
}

impl KernelNode {
    unsafe fn to_driver(self, cuda: &Driver) -> Result<CUDA_KERNEL_NODE_PARAMS> {
        Ok(CUDA_KERNEL_NODE_PARAMS {
            func: registry::function(cuda, self.function)?,
            gridDimX: self.grid.x,
            gridDimY: self.grid.y,
            gridDimZ: self.grid.z,
            blockDimX: self.block.x,
            blockDimY: self.block.y,
            blockDimZ: self.block.z,
            sharedMemBytes: self.shared_bytes,
            kernelParams: self.arguments,
            extra: self.extra,
            ..Default::default()
        })
    }

    unsafe fn of(cuda: &Driver, node: Node) -> Result<Self> {
        let found = ask(|found| cuda.cuGraphKernelNodeGetParams_v2(node, found))?;
        Ok(Self {
            function: registry::host_function(cuda, found.func).ok_or(crate::error::INVALID_FUNCTION)?,
            grid: Dim3 { x: found.gridDimX, y: found.gridDimY, z: found.gridDimZ },
            block: Dim3 { x: found.blockDimX, y: found.blockDimY, z: found.blockDimZ },
            shared_bytes: found.sharedMemBytes,
            arguments: found.kernelParams,
            extra: found.extra,
        })
    }
}

/// Calls the driver with `cudaGraphNodeParams` as its own, and passes back what it answers in them.
#[cfg(since_12)]
unsafe fn any_node(
    cuda: &Driver,
    given: *mut CUgraphNodeParams,
    call: impl FnOnce(*mut CUgraphNodeParams) -> CUresult,
) -> Result {
    let given = given.as_mut().ok_or(CUDA_ERROR_INVALID_VALUE)?;
    let mut node = *given;
    let parameters = &raw mut node.params;
    match node.r#type {
        CU_GRAPH_NODE_TYPE_KERNEL => {
            let launch = parameters.cast::<KernelNode>().read().to_driver(cuda)?;
            parameters.cast::<CUDA_KERNEL_NODE_PARAMS>().write(launch);
        }
        CU_GRAPH_NODE_TYPE_MEMCPY => {
            let copy = &raw mut node.params.memcpy.copyParams;
            copy.write(copy.cast::<Copy3D>().read().to_driver(cuda)?);
            node.params.memcpy.copyCtx = current(cuda)?;
        }
        CU_GRAPH_NODE_TYPE_MEMSET => node.params.memset.ctx = current(cuda)?,
        CU_GRAPH_NODE_TYPE_CONDITIONAL => node.params.conditional.ctx = current(cuda)?,
        _ => {}
    }
    call(&mut node).check()?;
    match node.r#type {
        CU_GRAPH_NODE_TYPE_MEM_ALLOC => given.params.alloc.dptr = node.params.alloc.dptr,
        CU_GRAPH_NODE_TYPE_CONDITIONAL => {
            given.params.conditional.phGraph_out = node.params.conditional.phGraph_out
        }
        _ => {}
    }
    Ok(())
}
