//! A module's variables in memory. The managed ones are kept apart, where the host reaches them and
//! several contexts can share them.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use ptx_to_spirv::DataSegment;

use crate::Result;
use crate::check::Permit;
use crate::context::Context;
use crate::gpu::Storage;
use crate::memory::{Allocation, MemoryKind};
use crate::stream::{Operation, StreamOptions};
use crate::transfer::{Fill, Pattern, Transfer};

/// The managed variables of a source that is loaded into several contexts: one set for each device.
#[derive(Default)]
pub struct SharedVariables(Mutex<Vec<Arc<Window>>>);

/// Memory for some of a data segment's offsets.
struct Window {
    memory: Arc<Allocation>,
    offsets: Range<u64>,
    /// The pointer that offset zero would have.
    base: u64,
}

pub(crate) struct Variables {
    ordinary: Option<Window>,
    managed: Option<Arc<Window>>,
}

impl Variables {
    pub fn new(context: &Context, segment: &DataSegment, shared: Option<&SharedVariables>) -> Result<Self> {
        let window = |offsets, kind, lasting| Window::new(context, segment, offsets, kind, lasting);
        let ordinary =
            (segment.size > 0).then(|| window(0..segment.size, MemoryKind::Device, false)).transpose()?;
        let mut variables = Self { ordinary, managed: None };

        let managed = segment.variables.iter().filter(|variable| variable.managed);
        let spans = managed.map(|variable| variable.offset..variable.offset + variable.size.max(1));
        if let Some(span) = spans.reduce(|first, last| first.start..last.end) {
            let mut sets = shared.map(|shared| shared.0.lock());
            let on_device = |set: &&Arc<Window>| Arc::ptr_eq(&set.memory.gpu, context.gpu());
            variables.managed = sets.as_ref().and_then(|sets| sets.iter().find(on_device)).cloned();
            if variables.managed.is_none() {
                let managed = Arc::new(window(span, MemoryKind::Managed, shared.is_some())?);
                variables.managed = Some(managed.clone());
                variables.initialise(context, segment, &managed)?;
                sets.iter_mut().for_each(|sets| sets.push(managed.clone()));
            }
        }
        variables.ordinary.iter().try_for_each(|window| variables.initialise(context, segment, window))?;
        Ok(variables)
    }

    /// What the offsets of managed variables count from, or those of the others.
    pub fn base(&self, managed: bool) -> u64 {
        let window = if managed { self.managed.as_deref() } else { self.ordinary.as_ref() };
        window.map_or(0, |window| window.base)
    }

    /// What running kernels hold.
    pub fn storage(&self) -> Vec<Storage> {
        self.memory().filter_map(Allocation::storage).collect()
    }

    /// What they hold too, in checked mode.
    pub fn permits(&self) -> Vec<Arc<Permit>> {
        self.memory().filter_map(|memory| memory.permit.clone()).collect()
    }

    fn memory(&self) -> impl Iterator<Item = &Allocation> {
        self.ordinary.iter().chain(self.managed.as_deref()).map(|window| &*window.memory)
    }

    fn initialise(&self, context: &Context, segment: &DataSegment, window: &Window) -> Result<()> {
        let stream = context.create_stream(StreamOptions { non_blocking: true, priority: 0 })?;
        let Range { start, end } = window.offsets;
        let write = |offset: u64, bytes: &[u8]| {
            let (first, past) = (offset.max(start), end.min(offset + bytes.len() as u64));
            let from = bytes.as_ptr() as u64 + (first - offset);
            // SAFETY: the window is new, so nothing else uses it, and `bytes` outlives the call that reads it.
            unsafe { stream.copy(&Transfer::linear(from, window.base + first, past.saturating_sub(first))) }
        };
        let write_all = || {
            let clear = Fill::linear(window.base + start, end - start, Pattern::U8(0));
            // SAFETY: as above.
            unsafe { stream.enqueue(&Operation::Fill(clear)) }?;
            segment.initial_bytes.iter().try_for_each(|(offset, bytes)| write(*offset, bytes))?;
            segment.relocations.iter().try_for_each(|relocation| {
                let up_to_target =
                    segment.variables.partition_point(|variable| variable.offset <= relocation.target);
                let managed =
                    segment.variables[..up_to_target].last().is_some_and(|variable| variable.managed);
                let address = self.base(managed).wrapping_add(relocation.target);
                write(relocation.offset, &address.to_le_bytes()[relocation.bytes.clone()])
            })
        };
        // The memory may be freed after a failure, so wait even then.
        write_all().and(stream.synchronize())
    }
}

impl Window {
    /// One that is `lasting` outlives the context.
    fn new(
        context: &Context,
        segment: &DataSegment,
        offsets: Range<u64>,
        kind: MemoryKind,
        lasting: bool,
    ) -> Result<Self> {
        let alignment = segment.alignment.max(1);
        let first = offsets.start - offsets.start % alignment;
        let allocate = if lasting { Allocation::lasting } else { Allocation::internal };
        let memory = allocate(context.core(), (offsets.end - first).saturating_add(alignment - 1), kind)?;
        Ok(Self { base: memory.pointer().next_multiple_of(alignment) - first, memory, offsets })
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.memory.release();
    }
}
