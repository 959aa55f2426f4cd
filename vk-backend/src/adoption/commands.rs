//! Recording into an engine's command buffer.

use std::any::Any;
use std::sync::Arc;

use ash::vk;

use crate::recorder::Batch;
use crate::{Device, Recorder};

/// What commands need for as long as they may run.
#[derive(Default)]
pub struct Held(Vec<Arc<dyn Any + Send + Sync>>);

impl Held {
    /// Adds commands to an engine's command buffer, and what they need to this.
    ///
    /// # Safety
    /// The command buffer is the device's, can compute, is recording outside a render pass, and is this thread's.
    pub unsafe fn record(
        &mut self,
        device: &Arc<Device>,
        commands: vk::CommandBuffer,
        record: impl FnOnce(&mut Recorder),
    ) {
        let stages = vk::PipelineStageFlags::COMPUTE_SHADER | vk::PipelineStageFlags::TRANSFER;
        let mut batch = Batch::around(device, vk::CommandPool::null(), commands);
        // What came before is unknown, so a barrier that is asked for must be a real one.
        batch.unfenced = stages;
        record(&mut Recorder { batch: &mut batch, stages });
        for object in batch.held.drain(..) {
            if !self.0.iter().any(|known| Arc::ptr_eq(known, &object)) {
                self.0.push(object);
            }
        }
    }
}
