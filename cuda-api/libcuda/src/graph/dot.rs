//! Drawing a graph, for Graphviz.

use std::ffi::CStr;
use std::sync::Arc;

use cuda_types::*;
use vkcuda::internal::path_from_c;

use super::{Action, Graph};
use crate::failure::{Failure, Result};

/// The flag that asks for a node's parameters, and those as text.
fn details(action: &Action) -> (u32, String) {
    match action {
        Action::Kernel(node) => {
            let launch = &node.launch;
            let text = format!(
                "grid {:?}, block {:?}, {} shared bytes",
                launch.grid, launch.block, launch.dynamic_shared_bytes
            );
            (CU_GRAPH_DEBUG_DOT_FLAGS_KERNEL_NODE_PARAMS, text)
        }
        Action::Copy(copy) => {
            let copy = &copy.description;
            let extent = [copy.WidthInBytes, copy.Height, copy.Depth];
            (
                CU_GRAPH_DEBUG_DOT_FLAGS_MEMCPY_NODE_PARAMS,
                format!("{extent:?} bytes, {:?} to {:?}", copy.srcMemoryType, copy.dstMemoryType),
            )
        }
        Action::Set(set) => {
            let CUDA_MEMSET_NODE_PARAMS { dst, value, elementSize: size, width, height, .. } =
                set.description;
            (
                CU_GRAPH_DEBUG_DOT_FLAGS_MEMSET_NODE_PARAMS,
                format!("{width} by {height} of {size} bytes at {dst:#x} to {value:#x}"),
            )
        }
        Action::Host(host) => {
            (CU_GRAPH_DEBUG_DOT_FLAGS_HOST_NODE_PARAMS, format!("data {:?}", host.description.userData))
        }
        Action::Words(words) => (
            CU_GRAPH_DEBUG_DOT_FLAGS_BATCH_MEM_OP_NODE_PARAMS,
            format!("{} operations", words.description.len()),
        ),
        Action::Record(event) | Action::Wait(event) => {
            (CU_GRAPH_DEBUG_DOT_FLAGS_EVENT_NODE_PARAMS, format!("event {:#x}", event.handle.0))
        }
        Action::Allocate(allocating) => {
            let told = allocating.describe();
            (
                CU_GRAPH_DEBUG_DOT_FLAGS_MEM_ALLOC_NODE_PARAMS,
                format!("{} bytes at {:#x}", told.bytesize, told.dptr),
            )
        }
        Action::Free(block) => {
            (CU_GRAPH_DEBUG_DOT_FLAGS_MEM_FREE_NODE_PARAMS, format!("{:#x}", block.pointer()))
        }
        Action::Child(child) => (CU_GRAPH_DEBUG_DOT_FLAGS_HANDLES, format!("graph {:#x}", child.handle.0)),
        Action::Empty => (0, String::new()),
    }
}

fn label(node: CUgraphNode, action: &Action, flags: u32) -> String {
    let wanted = |flag| flag != 0 && flags & (flag | CU_GRAPH_DEBUG_DOT_FLAGS_VERBOSE) != 0;
    let mut lines = vec![format!("{:?}", action.kind()).replace("CU_GRAPH_NODE_TYPE_", "")];
    if let Action::Kernel(kernel) = action {
        lines.push(kernel.launch.kernel.info().name.escape_default().to_string());
        if wanted(CU_GRAPH_DEBUG_DOT_FLAGS_KERNEL_NODE_ATTRIBUTES) {
            lines.push(format!("priority {}, cooperative {}", kernel.priority(), kernel.launch.cooperative));
        }
    }
    let (flag, details) = details(action);
    lines.extend(wanted(flag).then_some(details));
    lines.extend(wanted(CU_GRAPH_DEBUG_DOT_FLAGS_HANDLES).then(|| format!("node {:#x}", node.0)));
    lines.join("\\n")
}

/// A cluster for the graph, with one inside it for each child.
fn draw(graph: &Graph, flags: u32, page: &mut String) {
    *page += &format!("subgraph cluster_{0:x} {{\nlabel=\"graph {0:#x}\";\n", graph.handle.0);
    for (&node, vertex) in &graph.body.lock().nodes {
        *page += &format!("n{:x} [shape=box, label=\"{}\"];\n", node.0, label(node, &vertex.action, flags));
        for link in &vertex.dependents {
            let style = if link.ports.is_plain() { "" } else { " [style=dashed]" };
            *page += &format!("n{:x} -> n{:x}{style};\n", node.0, link.node.0);
        }
        if let Action::Child(child) = &vertex.action {
            draw(child, flags, page);
        }
    }
    *page += "}\n";
}

pub fn cuGraphDebugDotPrint(graph: Arc<Graph>, path: &CStr, flags: u32) -> Result {
    let mut page = String::from("digraph dot {\n");
    draw(&graph, flags, &mut page);
    std::fs::write(path_from_c(path), page + "}\n").map_err(|error| {
        Failure::explained(CUDA_ERROR_OPERATING_SYSTEM, format_args!("can't write {path:?}: {error}"))
    })
}
