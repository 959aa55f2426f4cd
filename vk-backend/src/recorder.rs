//! A batch of commands, and the commands that can go in one.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use crate::{Block, Buffer, Device, Pipeline, Recording, Result, Timestamp};

/// A slow device's memory speed, by which transfers are charged to a batch.
const BYTES_PER_NANOSECOND: u64 = 2;

/// One run of bytes in a copy, as offsets into the two buffers.
pub type CopyRegion = vk::BufferCopy;

/// A command buffer, and everything that must live until it has run.
pub(crate) struct Batch {
    pub device: Arc<Device>,
    pool: vk::CommandPool,
    pub commands: vk::CommandBuffer,
    pub held: Vec<Arc<dyn Any + Send + Sync>>,
    pub bound: vk::Pipeline,
    /// A guess at how long the device will take.
    pub cost: Duration,
    /// The stages of the commands since the last barrier.
    pub unfenced: vk::PipelineStageFlags,
    /// Other people's semaphores, to wait for before it and to signal after it.
    pub waits: Vec<(vk::Semaphore, u64)>,
    pub signals: Vec<(vk::Semaphore, u64)>,
    /// It may write memory that the host reads.
    pub reaches_host: bool,
    /// Bound in advance, on a guess.
    guess: Option<Arc<Pipeline>>,
}

impl Batch {
    pub fn new(device: &Arc<Device>, family: u32, level: vk::CommandBufferLevel) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        // SAFETY: the device has a queue of this family.
        let pool =
            device.call("vkCreateCommandPool", |raw| unsafe { raw.create_command_pool(&info, None) })?;
        let mut batch = Self::around(device, pool, vk::CommandBuffer::null());
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).level(level).command_buffer_count(1);
        // SAFETY: the pool is new, and ours alone.
        let allocate = |raw: &ash::Device| unsafe { raw.allocate_command_buffers(&info) };
        batch.commands = device.call("vkAllocateCommandBuffers", allocate)?[0];
        Ok(batch)
    }

    /// Takes over the pool, which is null if the command buffer is an engine's.
    pub fn around(device: &Arc<Device>, pool: vk::CommandPool, commands: vk::CommandBuffer) -> Self {
        Self {
            device: device.clone(),
            pool,
            commands,
            held: Vec::new(),
            bound: vk::Pipeline::null(),
            cost: Duration::ZERO,
            unfenced: vk::PipelineStageFlags::empty(),
            waits: Vec::new(),
            signals: Vec::new(),
            reaches_host: false,
            guess: None,
        }
    }

    pub fn begin(&mut self) -> Result<()> {
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        (self.bound, self.cost, self.unfenced, self.reaches_host) = Default::default();
        // SAFETY: the batch is new or has finished running.
        unsafe {
            self.device
                .call("vkResetCommandPool", |raw| raw.reset_command_pool(self.pool, Default::default()))?;
            self.device.call("vkBeginCommandBuffer", |raw| raw.begin_command_buffer(self.commands, &info))
        }
    }

    /// Lets go of what the finished commands needed.
    pub fn release(&mut self) {
        self.held.clear();
        self.guess = None;
    }

    /// Binds the pipeline that is likely to come first, while the host has time.
    pub fn expect(&mut self, pipeline: Arc<Pipeline>) {
        // SAFETY: the batch is recording, on a queue that has run this pipeline, and holds it.
        unsafe {
            self.device.raw.cmd_bind_pipeline(self.commands, vk::PipelineBindPoint::COMPUTE, pipeline.raw)
        };
        (self.bound, self.guess) = (pipeline.raw, Some(pipeline));
    }

    pub fn pipelines(&self) -> impl Iterator<Item = Arc<Pipeline>> {
        let recordings = self.held.iter().filter_map(|object| object.downcast_ref::<Recording>());
        let held = self.held.iter().chain(recordings.flat_map(|recording| &recording.batch.held));
        held.filter_map(|object| object.clone().downcast().ok())
    }

    /// Makes later commands of `stages` wait for all earlier ones, and see what they wrote.
    pub fn barrier(&mut self, stages: vk::PipelineStageFlags) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let access = |stages: Stage| {
            let table = [
                (Stage::COMPUTE_SHADER, Access::SHADER_READ | Access::SHADER_WRITE),
                (Stage::TRANSFER, Access::TRANSFER_READ | Access::TRANSFER_WRITE),
                (Stage::HOST, Access::HOST_READ | Access::HOST_WRITE),
            ];
            table
                .iter()
                .filter(|(stage, _)| stages.contains(*stage))
                .fold(Access::empty(), |all, row| all | row.1)
        };
        let earlier = std::mem::take(&mut self.unfenced);
        if earlier.is_empty() {
            return;
        }
        let writes = access(earlier) & (Access::SHADER_WRITE | Access::TRANSFER_WRITE);
        let memory = [vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(access(stages))];
        // SAFETY: the batch is recording, on a queue that has these stages.
        unsafe {
            self.device.raw.cmd_pipeline_barrier(
                self.commands,
                earlier,
                stages,
                Default::default(),
                &memory,
                &[],
                &[],
            );
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // SAFETY: a lane drops a batch only when the device is not running it.
        unsafe { self.device.raw.destroy_command_pool(self.pool, None) }
    }
}

/// Adds commands to a lane's open batch. They may overlap each other unless a barrier parts them.
pub struct Recorder<'a> {
    pub(crate) batch: &'a mut Batch,
    /// The stages that the lane's queue has.
    pub(crate) stages: vk::PipelineStageFlags,
}

impl Recorder<'_> {
    /// Makes what follows wait for everything before it on this lane.
    pub fn barrier(&mut self) {
        self.batch.barrier(self.stages);
    }

    /// Keeps something alive until the batch has run.
    pub fn hold<T: Any + Send + Sync>(&mut self, object: &Arc<T>) {
        let mut recent = self.batch.held.iter().rev().take(4);
        if !recent.any(|held| std::ptr::addr_eq(Arc::as_ptr(held), Arc::as_ptr(object))) {
            self.batch.held.push(object.clone());
        }
    }

    /// Adds to the guess at the batch's running time, which decides when it is closed.
    pub fn charge(&mut self, time: Duration) {
        self.batch.cost += time;
    }

    /// Lets the host see what the batch's kernels write. It always sees what transfers write.
    pub fn reach_host(&mut self) {
        self.batch.reaches_host = true;
    }

    /// Runs a grid of workgroups, within the device's limits.
    ///
    /// # Safety
    /// The lane computes, and the shader touches only memory that is alive until it has run.
    pub unsafe fn dispatch(&mut self, pipeline: &Arc<Pipeline>, push_constants: &[u8], [x, y, z]: [u32; 3]) {
        let rebind = std::mem::replace(&mut self.batch.bound, pipeline.raw) != pipeline.raw;
        if rebind || self.batch.guess.is_some() {
            self.hold(pipeline);
        }
        self.batch.unfenced |= vk::PipelineStageFlags::COMPUTE_SHADER;
        let Batch { device, commands, .. } = &*self.batch;
        // SAFETY: the batch is recording and holds the pipeline; the caller vouches for the shader.
        unsafe {
            if rebind {
                device.raw.cmd_bind_pipeline(*commands, vk::PipelineBindPoint::COMPUTE, pipeline.raw);
            }
            if !push_constants.is_empty() {
                let stage = vk::ShaderStageFlags::COMPUTE;
                device.raw.cmd_push_constants(*commands, device.pipeline_layout, stage, 0, push_constants);
            }
            device.raw.cmd_dispatch(*commands, x, y, z);
        }
    }

    /// Copies at any alignment.
    ///
    /// # Panics
    /// If a region is empty or outside its buffer.
    pub fn copy(&mut self, from: &Arc<Block>, to: &Arc<Block>, regions: &[CopyRegion]) {
        for region in regions {
            self.transfer(from, region.src_offset, region.size);
            self.transfer(to, region.dst_offset, region.size);
        }
        let Batch { device, commands, .. } = &*self.batch;
        // SAFETY: the batch is recording and holds both buffers, which contain the regions.
        let copy = |from, to, regions: &[CopyRegion]| unsafe {
            device.raw.cmd_copy_buffer(*commands, from, to, regions)
        };
        let (from, to) = (from.buffer(), to.buffer());
        if !from.is_in_parts() && !to.is_in_parts() {
            return copy(from.locate(0, 0).0, to.locate(0, 0).0, regions);
        }
        for region in regions {
            for (before, (source, start, size)) in from.parts(region.src_offset, region.size) {
                for (more, (target, dst_offset, size)) in to.parts(region.dst_offset + before, size) {
                    copy(source, target, &[CopyRegion { src_offset: start + more, dst_offset, size }]);
                }
            }
        }
    }

    /// Repeats a word.
    ///
    /// # Panics
    /// If the range is empty, outside the buffer, or not of whole aligned words.
    pub fn fill(&mut self, to: &Arc<Block>, offset: u64, size: u64, word: u32) {
        assert!((offset | size).is_multiple_of(4));
        self.transfer(to, offset, size);
        let Batch { device, commands, .. } = &*self.batch;
        for (_, (buffer, offset, size)) in to.buffer().parts(offset, size) {
            // SAFETY: the batch is recording and holds the buffer, which contains the aligned range.
            unsafe { device.raw.cmd_fill_buffer(*commands, buffer, offset, size, word) }
        }
    }

    /// Writes bytes that travel in the command buffer.
    ///
    /// # Panics
    /// If they are none, more than 64 KiB, outside the buffer, or not whole aligned words.
    pub fn write(&mut self, to: &Arc<Block>, offset: u64, bytes: &[u8]) {
        assert!((offset | bytes.len() as u64).is_multiple_of(4) && bytes.len() <= 1 << 16);
        self.transfer(to, offset, bytes.len() as u64);
        let Batch { device, commands, .. } = &*self.batch;
        for (before, (buffer, offset, size)) in to.buffer().parts(offset, bytes.len() as u64) {
            let bytes = &bytes[before as usize..][..size as usize];
            // SAFETY: the batch is recording and holds the buffer, which contains the aligned range.
            unsafe { device.raw.cmd_update_buffer(*commands, buffer, offset, bytes) }
        }
    }

    /// Reads the clock once everything before it on this lane is done.
    pub fn timestamp(&mut self, timestamp: &Arc<Timestamp>) {
        self.hold(timestamp);
        let Batch { device, commands, .. } = &*self.batch;
        let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
        // SAFETY: the batch is recording and holds the query, which was reset when it was taken.
        unsafe { device.raw.cmd_write_timestamp(*commands, stage, timestamp.pool, timestamp.index) }
    }

    fn transfer(&mut self, block: &Arc<Block>, offset: u64, size: u64) {
        let buffer: &Buffer = block.buffer();
        assert!(size > 0 && offset.checked_add(size).is_some_and(|end| end <= buffer.size()));
        self.hold(block);
        self.reach_host();
        self.charge(Duration::from_nanos(size / BYTES_PER_NANOSECOND / 2));
        self.batch.unfenced |= vk::PipelineStageFlags::TRANSFER;
    }
}
