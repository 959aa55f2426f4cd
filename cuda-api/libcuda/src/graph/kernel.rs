//! Kernel nodes, and their attributes.

use std::collections::BTreeMap;
use std::ptr::{null_mut, without_provenance_mut};
use std::sync::Arc;

use cuda_types::*;
use vkcuda::internal::{Launch, Operation};

use super::action::context_or_current;
use super::{Action, Node, Vertex};
use crate::argument::Out;
use crate::context::Context;
use crate::failure::{Result, invalid, require, unsupported, valid};
use crate::function::Function;
use crate::handles;
use crate::launch::Shape;
use crate::stream::clamped;

/// The length of an `extra` list that names a buffer and its size.
const EXTRA_WORDS: usize = 5;

#[derive(Clone)]
pub(super) struct KernelNode {
    pub launch: Launch,
    pub context: Arc<Context>,
    function: CUfunction,
    /// The library's kernel that the program named, if it did.
    kernel: CUkernel,
    /// The program gave its parameters as one buffer, and is shown them so.
    in_buffer: bool,
    /// The first word of each attribute that is a hint, kept only to be read back.
    hints: BTreeMap<CUlaunchAttributeID, i32>,
}

impl KernelNode {
    pub fn new(function: &Function, launch: Launch) -> Result<Box<Self>> {
        let context = Context::find(Context::handle_of(function.inner.context_id()).unwrap_or_default())?;
        Operation::Launch(launch.clone()).check(&context.inner)?;
        function.mark_loaded();
        let (function, kernel) = (function.handle, CUkernel::NULL);
        Ok(Box::new(Self { launch, context, function, kernel, in_buffer: false, hints: BTreeMap::new() }))
    }

    pub fn copy_attributes(&mut self, from: &Self) {
        (self.launch.cooperative, self.hints) = (from.launch.cooperative, from.hints.clone());
    }

    pub fn priority(&self) -> i32 {
        self.hint(CU_LAUNCH_ATTRIBUTE_PRIORITY)
    }

    fn hint(&self, id: CUlaunchAttributeID) -> i32 {
        self.hints.get(&id).copied().unwrap_or(0)
    }

    fn attribute(&self, id: CUlaunchAttributeID) -> Result<CUlaunchAttributeValue> {
        let mut value = CUlaunchAttributeValue::default();
        value.priority = match id {
            CU_LAUNCH_ATTRIBUTE_COOPERATIVE => self.launch.cooperative.into(),
            CU_LAUNCH_ATTRIBUTE_PRIORITY => clamped(self.priority()),
            _ if is_node_attribute(id) => self.hint(id),
            _ => return invalid(),
        };
        Ok(value)
    }

    pub fn set_attribute(&mut self, id: CUlaunchAttributeID, value: &CUlaunchAttributeValue) -> Result {
        valid(is_node_attribute(id))?;
        // SAFETY: the id names the union's live field, and each starts with a word.
        unsafe {
            match id {
                CU_LAUNCH_ATTRIBUTE_COOPERATIVE => {
                    let launch = Launch { cooperative: value.cooperative != 0, ..self.launch.clone() };
                    Operation::Launch(launch.clone()).check(&self.context.inner)?;
                    self.launch = launch;
                    return Ok(());
                }
                // The device has no window, no clusters and one domain, so these stay zero.
                CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW => {
                    return valid(value.accessPolicyWindow.num_bytes == 0);
                }
                CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP => {
                    return valid(value.memSyncDomainMap.default_ == 0 && value.memSyncDomainMap.remote == 0);
                }
                CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => {
                    let CUlaunchAttributeValue_clusterDim { x, y, z } = value.clusterDim;
                    return if x.max(y).max(z) > 1 { unsupported("clusters") } else { Ok(()) };
                }
                CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE if value.priority != 0 => {
                    return unsupported("updating graphs from kernels");
                }
                CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN => valid(value.memSyncDomain.name().is_some())?,
                CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE => {
                    valid(value.clusterSchedulingPolicyPreference.name().is_some())?;
                }
                CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => {
                    valid((-1..=100).contains(&value.priority))?
                }
                _ => {}
            }
            self.hints.insert(id, value.priority);
        }
        Ok(())
    }
}

pub(super) fn is_node_attribute(id: CUlaunchAttributeID) -> bool {
    matches!(
        id,
        CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
            | CU_LAUNCH_ATTRIBUTE_COOPERATIVE
            | CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION
            | CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE
            | CU_LAUNCH_ATTRIBUTE_PRIORITY
            | CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP
            | CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN
            | CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE
            | CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT
    )
}

impl Action {
    /// # Safety
    /// The parameters' pointers are as `cuLaunchKernel` wants them.
    pub(super) unsafe fn kernel(given: &CUDA_KERNEL_NODE_PARAMS) -> Result<Self> {
        let named = if given.func.is_null() { CUfunction(given.kern.0) } else { given.func };
        // Unlike a launch, a node takes no library's kernel in the place of a function.
        require(
            given.func.is_null() || handles::get::<Function>(named.0).is_some(),
            CUDA_ERROR_INVALID_HANDLE,
        )?;
        let function = Function::find(named, || context_or_current(given.ctx))?;
        let shape = Shape {
            grid: [given.gridDimX, given.gridDimY, given.gridDimZ],
            block: [given.blockDimX, given.blockDimY, given.blockDimZ],
            dynamic_shared_bytes: given.sharedMemBytes,
        };
        // SAFETY: the caller's promise.
        let parameters = unsafe { function.parameters(given.kernelParams, given.extra) }?;
        let mut node = KernelNode::new(&function, function.launch(shape, parameters, false)?)?;
        node.in_buffer = given.kernelParams.is_null() && !given.extra.is_null();
        if named != function.handle {
            node.kernel = CUkernel(named.0);
        }
        Ok(Self::Kernel(node))
    }

    /// # Safety
    /// As for [`kernel`](Self::kernel).
    pub(super) unsafe fn kernel_v1(given: &CUDA_KERNEL_NODE_PARAMS_v1) -> Result<Self> {
        let mut wider = CUDA_KERNEL_NODE_PARAMS::default();
        // SAFETY: the first version is the start of the second, and the caller's promise.
        unsafe {
            (&raw mut wider).cast::<CUDA_KERNEL_NODE_PARAMS_v1>().write(*given);
            Self::kernel(&wider)
        }
    }
}

impl Vertex {
    fn kernel(&mut self) -> Result<&mut KernelNode> {
        match &mut self.action {
            Action::Kernel(kernel) => Ok(kernel),
            _ => invalid(),
        }
    }

    fn describe_kernel(&mut self) -> Result<CUDA_KERNEL_NODE_PARAMS> {
        let KernelNode { launch, context, function, kernel, in_buffer, .. } = self.kernel()?.clone();
        let (bytes, declared) = (&launch.parameters, &launch.kernel.info().parameters);
        let list_at = bytes.len().next_multiple_of(size_of::<usize>());
        let lent = self.lend(list_at + declared.len().max(EXTRA_WORDS + 1) * size_of::<usize>());
        let list = lent.wrapping_add(list_at).cast::<*mut c_void>();
        let entries = if in_buffer {
            // The buffer's size follows the list that points to it.
            let (size_at, size) =
                (list.wrapping_add(EXTRA_WORDS).cast(), without_provenance_mut(bytes.len()));
            vec![
                CU_LAUNCH_PARAM_BUFFER_POINTER,
                lent.cast(),
                CU_LAUNCH_PARAM_BUFFER_SIZE,
                size_at,
                CU_LAUNCH_PARAM_END,
                size,
            ]
        } else {
            declared.iter().map(|parameter| lent.wrapping_add(parameter.offset as usize).cast()).collect()
        };
        // SAFETY: there is room for the bytes, and after them for either list, aligned.
        unsafe {
            lent.copy_from(bytes.as_ptr(), bytes.len());
            list.copy_from(entries.as_ptr(), entries.len());
        }
        Ok(CUDA_KERNEL_NODE_PARAMS {
            func: function,
            gridDimX: launch.grid[0],
            gridDimY: launch.grid[1],
            gridDimZ: launch.grid[2],
            blockDimX: launch.block[0],
            blockDimY: launch.block[1],
            blockDimZ: launch.block[2],
            sharedMemBytes: launch.dynamic_shared_bytes,
            kernelParams: if in_buffer || declared.is_empty() { null_mut() } else { list },
            extra: if in_buffer { list } else { null_mut() },
            kern: kernel,
            ctx: context.handle,
        })
    }
}

pub fn cuGraphKernelNodeGetParams(node: Arc<Node>, out: Out<CUDA_KERNEL_NODE_PARAMS_v1>) -> Result {
    let wider = node.with(Vertex::describe_kernel)?;
    // SAFETY: the first version is the start of the second.
    out.set(unsafe { std::mem::transmute_copy(&wider) })
}

pub fn cuGraphKernelNodeGetParams_v2(node: Arc<Node>, out: Out<CUDA_KERNEL_NODE_PARAMS>) -> Result {
    out.set(node.with(Vertex::describe_kernel)?)
}

pub fn cuGraphKernelNodeGetAttribute(
    node: Arc<Node>,
    id: CUkernelNodeAttrID,
    out: Out<CUkernelNodeAttrValue>,
) -> Result {
    out.set(node.with(|vertex| vertex.kernel()?.attribute(id))?)
}

pub fn cuGraphKernelNodeSetAttribute(
    node: Arc<Node>,
    id: CUkernelNodeAttrID,
    value: &CUkernelNodeAttrValue,
) -> Result {
    node.with(|vertex| vertex.kernel()?.set_attribute(id, value))
}

pub fn cuGraphKernelNodeCopyAttributes(to: Arc<Node>, from: Arc<Node>) -> Result {
    let from = from.with(|vertex| vertex.kernel().cloned())?;
    to.with(|vertex| {
        let to = vertex.kernel()?;
        valid(to.context.handle == from.context.handle)?;
        to.copy_attributes(&from);
        Ok(())
    })
}
