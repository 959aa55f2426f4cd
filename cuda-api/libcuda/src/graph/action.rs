//! What a node does: checked when the program describes it, and kept with that description.

use std::sync::Arc;

use cuda_types::*;
use vkcuda::internal::{
    Allocation, Comparison, Fill, MemoryKind, Operation, Pattern, Strided, Transfer, Word,
};

use super::memory::{Allocating, Block};
use super::{Graph, KernelNode, Owner};
use crate::argument::list;
use crate::context::Context;
use crate::copy::{fill, transfer_3d};
use crate::event::Event;
use crate::failure::{Result, fail, invalid, require, unsupported, valid};
use crate::launch::host_function;
use crate::stream::{MAX_BATCH, memory_operation};

#[derive(Clone)]
pub(super) enum Action {
    Empty,
    Kernel(Box<KernelNode>),
    Copy(Arc<Described<CUDA_MEMCPY3D>>),
    Set(Arc<Described<CUDA_MEMSET_NODE_PARAMS>>),
    Host(Arc<Described<CUDA_HOST_NODE_PARAMS>>),
    Words(Arc<Described<Vec<CUstreamBatchMemOpParams>>>),
    Child(Arc<Graph>),
    Record(Arc<Event>),
    Wait(Arc<Event>),
    Allocate(Arc<Allocating>),
    Free(Arc<Block>),
}

/// Operations to run in order, and what the program said to get them.
pub(super) struct Described<T> {
    pub description: T,
    pub operations: Vec<Operation>,
    pub context: Option<Arc<Context>>,
}

/// A description whose pointers are only ever handed back, or used as numbers.
pub(super) trait Inert {}
impl Inert for CUDA_MEMCPY3D {}
impl Inert for CUDA_MEMSET_NODE_PARAMS {}
impl Inert for CUDA_HOST_NODE_PARAMS {}
impl Inert for Vec<CUstreamBatchMemOpParams> {}

// SAFETY: the other fields can be sent, and nothing follows the description's pointers.
unsafe impl<T: Inert> Send for Described<T> {}
// SAFETY: as above.
unsafe impl<T: Inert> Sync for Described<T> {}

impl<T> Described<T> {
    fn checked(description: T, operations: Vec<Operation>, context: Arc<Context>) -> Result<Arc<Self>> {
        operations.iter().try_for_each(|operation| operation.check(&context.inner))?;
        Ok(Arc::new(Self { description, operations, context: Some(context) }))
    }
}

/// Null stands for the current context.
pub(super) fn context_or_current(handle: CUcontext) -> Result<Arc<Context>> {
    if handle.is_null() { Context::current() } else { Context::find(handle) }
}

/// Where a pointer's memory is, as copies name it.
fn memory_type(pointer: u64) -> CUmemorytype {
    match Allocation::find(pointer).map(|found| found.kind()) {
        None | Some(MemoryKind::Pinned | MemoryKind::Registered) => CU_MEMORYTYPE_HOST,
        Some(_) => CU_MEMORYTYPE_DEVICE,
    }
}

impl Action {
    pub fn copy(copy: &CUDA_MEMCPY3D, context: Arc<Context>) -> Result<Self> {
        let transfer = transfer_3d(copy)?;
        valid(!transfer.extent.contains(&0))?;
        Described::checked(*copy, vec![Operation::Copy(transfer)], context).map(Self::Copy)
    }

    pub fn set(set: &CUDA_MEMSET_NODE_PARAMS, context: Arc<Context>) -> Result<Self> {
        let pattern = match set.elementSize {
            1 => Pattern::U8(set.value as u8),
            2 => Pattern::U16(set.value as u16),
            4 => Pattern::U32(set.value),
            _ => return invalid(),
        };
        valid(set.width > 0 && set.height > 0)?;
        let fill = fill(set.dst, set.pitch as u64, pattern, set.width as u64, set.height as u64)?;
        Described::checked(*set, vec![fill], context).map(Self::Set)
    }

    /// # Safety
    /// The function may be called with its data, from any thread, whenever the node runs.
    pub unsafe fn host(host: &CUDA_HOST_NODE_PARAMS) -> Result<Self> {
        // SAFETY: the caller's promise.
        let call = unsafe { host_function(host.r#fn, host.userData as u64) }?;
        Ok(Self::Host(Arc::new(Described { description: *host, operations: vec![call], context: None })))
    }

    pub fn words(batch: &[CUstreamBatchMemOpParams], context: Arc<Context>) -> Result<Self> {
        let operations =
            batch.iter().filter_map(|one| memory_operation(one).transpose()).collect::<Result<_>>()?;
        Described::checked(batch.to_vec(), operations, context).map(Self::Words)
    }

    /// # Safety
    /// The batch gives its array's length.
    pub unsafe fn batch(batch: &CUDA_BATCH_MEM_OP_NODE_PARAMS) -> Result<Self> {
        valid(batch.flags == 0 && batch.count <= MAX_BATCH && !batch.ctx.is_null())?;
        // SAFETY: the caller's promise.
        Self::words(unsafe { list(batch.paramArray, batch.count as usize) }?, Context::find(batch.ctx)?)
    }

    pub fn child(child: &Graph) -> Result<Self> {
        child.duplicate(Owner::CopyingNode).map(Self::Child)
    }

    /// Takes the program's graph itself.
    pub fn adopted_child(child: Arc<Graph>, parent: &Graph) -> Result<Self> {
        valid(!child.encloses(parent))?;
        let mut body = child.body.lock();
        require(body.owner == Owner::Program, CUDA_ERROR_NOT_SUPPORTED)?;
        require(body.captures == 0, CUDA_ERROR_ILLEGAL_STATE)?;
        body.owner = Owner::AdoptingNode;
        drop(body);
        Ok(Self::Child(child))
    }

    /// Any action that doesn't depend on the graph that it is for.
    ///
    /// # Safety
    /// The parameters are as `cuGraphAddNode` wants them.
    pub unsafe fn generic(node: &CUgraphNodeParams) -> Result<Self> {
        let all = &node.params;
        // SAFETY: the type names the union's live field, and the caller vouches for what that points to.
        unsafe {
            match node.r#type {
                CU_GRAPH_NODE_TYPE_EMPTY => Ok(Self::Empty),
                CU_GRAPH_NODE_TYPE_KERNEL => Self::kernel(&*(&raw const all.kernel).cast()),
                CU_GRAPH_NODE_TYPE_MEMCPY => {
                    valid(all.memcpy.flags == 0 && all.memcpy.reserved == 0)?;
                    Self::copy(&all.memcpy.copyParams, context_or_current(all.memcpy.copyCtx)?)
                }
                // The first versions of these are the start of the second.
                CU_GRAPH_NODE_TYPE_MEMSET => {
                    Self::set(&*(&raw const all.memset).cast(), context_or_current(all.memset.ctx)?)
                }
                CU_GRAPH_NODE_TYPE_HOST => Self::host(&*(&raw const all.host).cast()),
                CU_GRAPH_NODE_TYPE_BATCH_MEM_OP => Self::batch(&*(&raw const all.memOp).cast()),
                CU_GRAPH_NODE_TYPE_GRAPH => {
                    valid(all.graph.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE)?;
                    Self::child(&*Graph::find(all.graph.graph)?)
                }
                CU_GRAPH_NODE_TYPE_EVENT_RECORD => event(all.eventRecord.event).map(Self::Record),
                CU_GRAPH_NODE_TYPE_WAIT_EVENT => event(all.eventWait.event).map(Self::Wait),
                // Only adding a node can make these.
                CU_GRAPH_NODE_TYPE_MEM_ALLOC | CU_GRAPH_NODE_TYPE_MEM_FREE => fail(CUDA_ERROR_NOT_SUPPORTED),
                CU_GRAPH_NODE_TYPE_CONDITIONAL => unsupported("conditional graph nodes"),
                CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL | CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT => {
                    unsupported("external semaphores in graphs")
                }
                _ => invalid(),
            }
        }
    }

    /// A captured copy.
    pub fn transfer(&Transfer { from, to, extent }: &Transfer, context: Arc<Context>) -> Result<Self> {
        let [width, height, depth] = extent.map(|length| length as usize);
        let rows =
            |side: Strided| if depth > 1 { (side.slice_pitch / side.pitch.max(1)) as usize } else { 0 };
        let description = CUDA_MEMCPY3D {
            srcMemoryType: memory_type(from.pointer),
            srcHost: from.pointer as _,
            srcDevice: from.pointer,
            srcPitch: from.pitch as usize,
            srcHeight: rows(from),
            dstMemoryType: memory_type(to.pointer),
            dstHost: to.pointer as _,
            dstDevice: to.pointer,
            dstPitch: to.pitch as usize,
            dstHeight: rows(to),
            WidthInBytes: width,
            Height: height,
            Depth: depth,
            ..Default::default()
        };
        Described::checked(description, vec![Operation::Copy(Transfer { from, to, extent })], context)
            .map(Self::Copy)
    }

    /// A captured set. NVIDIA's driver checks only where it starts, so one that runs too far fails at the launch.
    pub fn fill(&fill: &Fill, context: Arc<Context>) -> Result<Self> {
        let Fill { to, pattern, extent } = fill;
        let (value, size) = match pattern {
            Pattern::U8(value) => (value.into(), 1),
            Pattern::U16(value) => (value.into(), 2),
            Pattern::U32(value) => (value, 4),
        };
        let (pitch, width, height) =
            (to.pitch as usize, extent[0] as usize / size as usize, extent[1] as usize);
        let description =
            CUDA_MEMSET_NODE_PARAMS { dst: to.pointer, pitch, value, elementSize: size, width, height };
        Operation::Fill(Fill { extent: [size.into(), 1, 1], ..fill }).check(&context.inner)?;
        let operations = vec![Operation::Fill(fill)];
        Ok(Self::Set(Arc::new(Described { description, operations, context: Some(context) })))
    }

    /// A captured write of a word, or with a comparison a wait for one.
    pub fn word(
        address: u64,
        word: Word,
        comparison: Option<Comparison>,
        context: Arc<Context>,
    ) -> Result<Self> {
        let (operation, value) = match (word, comparison) {
            (Word::U32(value), None) => (CU_STREAM_MEM_OP_WRITE_VALUE_32, value.into()),
            (Word::U64(value), None) => (CU_STREAM_MEM_OP_WRITE_VALUE_64, value),
            (Word::U32(value), Some(_)) => (CU_STREAM_MEM_OP_WAIT_VALUE_32, value.into()),
            (Word::U64(value), Some(_)) => (CU_STREAM_MEM_OP_WAIT_VALUE_64, value),
        };
        let flags = match comparison {
            None => CU_STREAM_WRITE_VALUE_DEFAULT,
            Some(Comparison::AtLeast) => CU_STREAM_WAIT_VALUE_GEQ,
            Some(Comparison::Equal) => CU_STREAM_WAIT_VALUE_EQ,
            Some(Comparison::And) => CU_STREAM_WAIT_VALUE_AND,
            Some(Comparison::Nor) => CU_STREAM_WAIT_VALUE_NOR,
        };
        let mut one = CUstreamBatchMemOpParams::default();
        one.waitValue = CUstreamBatchMemOpParams_waitValue { operation, address, value, flags, alias: 0 };
        Self::words(&[one], context)
    }

    pub fn kind(&self) -> CUgraphNodeType {
        match self {
            Self::Empty => CU_GRAPH_NODE_TYPE_EMPTY,
            Self::Kernel(_) => CU_GRAPH_NODE_TYPE_KERNEL,
            Self::Copy(_) => CU_GRAPH_NODE_TYPE_MEMCPY,
            Self::Set(_) => CU_GRAPH_NODE_TYPE_MEMSET,
            Self::Host(_) => CU_GRAPH_NODE_TYPE_HOST,
            Self::Words(_) => CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
            Self::Child(_) => CU_GRAPH_NODE_TYPE_GRAPH,
            Self::Record(_) => CU_GRAPH_NODE_TYPE_EVENT_RECORD,
            Self::Wait(_) => CU_GRAPH_NODE_TYPE_WAIT_EVENT,
            Self::Allocate(_) => CU_GRAPH_NODE_TYPE_MEM_ALLOC,
            Self::Free(_) => CU_GRAPH_NODE_TYPE_MEM_FREE,
        }
    }

    /// What it puts in a stream, a child's nodes aside, and the context that it must run in.
    pub fn operations(&self) -> (Vec<Operation>, Option<Arc<Context>>) {
        fn of<T>(described: &Described<T>) -> (Vec<Operation>, Option<Arc<Context>>) {
            (described.operations.clone(), described.context.clone())
        }
        match self {
            Self::Kernel(node) => (vec![Operation::Launch(node.launch.clone())], Some(node.context.clone())),
            Self::Copy(copy) => of(copy),
            Self::Set(set) => of(set),
            Self::Host(host) => of(host),
            Self::Words(words) => of(words),
            Self::Record(event) => {
                (vec![Operation::Record(event.inner.clone())], Context::find(event.context).ok())
            }
            Self::Wait(event) => (vec![Operation::Wait(event.inner.clone())], None),
            Self::Empty | Self::Child(_) | Self::Allocate(_) | Self::Free(_) => (Vec::new(), None),
        }
    }

    pub fn manages_memory(&self) -> bool {
        match self {
            Self::Child(child) => child.body.lock().manages_memory,
            other => matches!(other, Self::Allocate(_) | Self::Free(_)),
        }
    }

    /// Keeps what new parameters don't replace.
    pub fn inherit(&mut self, old: &Self) {
        if let (Self::Kernel(new), Self::Kernel(old)) = (self, old) {
            new.copy_attributes(old);
        }
    }

    /// For one that got no node: a graph that was to be adopted stays the program's.
    pub fn abandon(self) {
        if let Self::Child(child) = &self {
            let owner = std::mem::take(&mut child.body.lock().owner);
            if owner == Owner::CopyingNode {
                self.discard();
            }
        }
    }

    /// Ends the handles that it owns.
    pub fn discard(self) {
        if let Self::Child(child) = self {
            child.destroy();
        }
    }
}

pub(super) fn event(handle: CUevent) -> Result<Arc<Event>> {
    Event::find(handle).or(invalid())
}
