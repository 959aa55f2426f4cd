//! Cooperative launches. Those of a device take turns: two that were each partly resident would wait for ever.

use parking_lot::Mutex;
use vk_backend::{Frontier, LaneId, Recorder};

use super::Kernel;
use crate::Result;
use crate::check::Permitted;
use crate::gpu::{self, Gpu};

/// What `grid.sync()` starts from.
const FRESH_WORKSPACE: [u8; 8] = [0; 8];

impl Kernel {
    /// The largest cooperative grid, in blocks. Vulkan promises nothing about blocks running together,
    /// but a device that can run a block at all can run one on each of its compute units.
    pub fn max_cooperative_blocks(&self) -> u32 {
        self.gpu().device.capabilities().compute_units.unwrap_or(1)
    }
}

/// The memory that a device's cooperative launches synchronise through, and the last of them.
#[derive(Default)]
pub(crate) struct Cooperation(Mutex<(Option<Permitted>, Frontier)>);

impl Cooperation {
    /// Records a whole launch, which is told the pointer to its workspace.
    pub(super) fn record(
        &self,
        gpu: &Gpu,
        lane: LaneId,
        frontier: &mut Frontier,
        launch: impl FnOnce(&mut Recorder, u64),
    ) -> Result<()> {
        let (workspace, last) = &mut *self.0.lock();
        let Permitted { storage: workspace, .. } = match workspace {
            Some(workspace) => workspace,
            None => workspace.insert(gpu.permitted_storage(FRESH_WORKSPACE.len() as u64, "grid workspace")?),
        };
        frontier.merge(last);
        gpu.scheduler.record(lane, frontier, |recorder| {
            recorder.write(workspace.block(), workspace.offset(), &FRESH_WORKSPACE);
            recorder.barrier();
            launch(recorder, gpu::pointer(workspace));
        })?;
        last.clone_from(frontier);
        Ok(())
    }
}
