//! Commands that are recorded once, and run any number of times.

use std::sync::Arc;

use ash::vk;

use crate::recorder::Batch;
use crate::{Device, LaneId, Recorder, Result};

/// A finished secondary command buffer, with all that it needs.
pub struct Recording {
    pub(crate) batch: Batch,
}

impl Recording {
    /// Records for a compute lane. Without `transfers`, the commands are all dispatches, and their barriers
    /// leave the transfer stage out.
    pub fn new(
        device: &Arc<Device>,
        lane: LaneId,
        transfers: bool,
        commands: impl FnOnce(&mut Recorder),
    ) -> Result<Self> {
        let mut batch = Batch::new(device, device.queues[lane.0].family, vk::CommandBufferLevel::SECONDARY)?;
        let inheritance = vk::CommandBufferInheritanceInfo::default();
        let info = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE)
            .inheritance_info(&inheritance);
        // SAFETY: the command buffer is new.
        let begin = |raw: &ash::Device| unsafe { raw.begin_command_buffer(batch.commands, &info) };
        device.call("vkBeginCommandBuffer", begin)?;
        let mut stages = vk::PipelineStageFlags::COMPUTE_SHADER;
        if transfers {
            stages |= vk::PipelineStageFlags::TRANSFER;
        }
        commands(&mut Recorder { batch: &mut batch, stages });
        // SAFETY: it is recording.
        device.call("vkEndCommandBuffer", |raw| unsafe { raw.end_command_buffer(batch.commands) })?;
        batch.unfenced = stages;
        Ok(Self { batch })
    }
}

impl Recorder<'_> {
    /// Runs a recording, after everything before it on this lane.
    ///
    /// # Safety
    /// It was made for this lane, and its shaders touch only memory that is alive until it has run.
    pub unsafe fn replay(&mut self, recording: &Arc<Recording>) {
        self.barrier();
        self.hold(recording);
        self.reach_host();
        self.charge(recording.batch.cost);
        self.batch.unfenced |= recording.batch.unfenced;
        // Vulkan forgets what was bound.
        self.batch.bound = vk::Pipeline::null();
        let Batch { device, commands, .. } = &*self.batch;
        // SAFETY: the batch is recording and holds the recording, which is finished and may be in use elsewhere.
        unsafe { device.raw.cmd_execute_commands(*commands, &[recording.batch.commands]) }
    }
}
