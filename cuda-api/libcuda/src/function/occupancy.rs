//! Occupancy, on the multiprocessor that the device attributes describe.

use std::sync::Arc;

use cuda_types::*;
use vkcuda::internal::MAX_BLOCK;

use super::Function;
use crate::argument::Out;
use crate::device::{BLOCKS_PER_MULTIPROCESSOR, THREADS_PER_MULTIPROCESSOR, WARP_SIZE, most_shared_bytes};
use crate::failure::{Result, valid};

impl Function {
    /// How many blocks a multiprocessor holds at once. There is at least one thread.
    fn resident_blocks(&self, threads: u32, dynamic_shared_bytes: usize) -> Result<u32> {
        if threads > MAX_BLOCK[0] || dynamic_shared_bytes > self.max_dynamic_shared_bytes()? as usize {
            return Ok(0);
        }
        let shared_bytes = self.inner.info().static_shared_bytes + dynamic_shared_bytes as u32;
        let by_shared = most_shared_bytes(self.device).checked_div(shared_bytes).unwrap_or(u32::MAX);
        let by_threads = THREADS_PER_MULTIPROCESSOR / threads.next_multiple_of(WARP_SIZE);
        // Programs size a cooperative grid by this, and only one block is sure to be resident.
        let most = if self.inner.info().synchronizes_grid { 1 } else { BLOCKS_PER_MULTIPROCESSOR };
        Ok(most.min(by_threads).min(by_shared))
    }
}

pub fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<i32>,
    function: Arc<Function>,
    threads: i32,
    dynamic_shared_bytes: usize,
) -> Result {
    valid(threads > 0)?;
    blocks.set(function.resident_blocks(threads as u32, dynamic_shared_bytes)? as i32)
}

pub fn cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    blocks: Out<i32>,
    function: Arc<Function>,
    threads: i32,
    dynamic_shared_bytes: usize,
    flags: u32,
) -> Result {
    valid(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)?;
    cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, dynamic_shared_bytes)
}

/// The largest block among those that keep the most threads resident.
pub unsafe fn cuOccupancyMaxPotentialBlockSize(
    grid: Out<i32>,
    block: Out<i32>,
    function: Arc<Function>,
    shared_bytes_of: CUoccupancyB2DSize,
    shared_bytes: usize,
    limit: i32,
) -> Result {
    valid(limit >= 0)?;
    let most = function.description().max_threads().min(if limit == 0 { u32::MAX } else { limit as u32 });
    let (mut best_threads, mut best_blocks) = (0, 0);
    for warps in (1..=most.div_ceil(WARP_SIZE)).rev() {
        let threads = most.min(warps * WARP_SIZE);
        // SAFETY: the program gave this function to be called so.
        let shared_bytes =
            shared_bytes_of.map_or(shared_bytes, |bytes_of| unsafe { bytes_of(threads as i32) });
        let blocks = function.resident_blocks(threads, shared_bytes)?;
        if threads * blocks > best_threads * best_blocks {
            (best_threads, best_blocks) = (threads, blocks);
        }
    }
    grid.set((best_blocks * function.device.multiprocessors()) as i32)?;
    block.set(best_threads as i32)
}

pub unsafe fn cuOccupancyMaxPotentialBlockSizeWithFlags(
    grid: Out<i32>,
    block: Out<i32>,
    function: Arc<Function>,
    shared_bytes_of: CUoccupancyB2DSize,
    shared_bytes: usize,
    limit: i32,
    flags: u32,
) -> Result {
    valid(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)?;
    // SAFETY: the contract is the same.
    unsafe { cuOccupancyMaxPotentialBlockSize(grid, block, function, shared_bytes_of, shared_bytes, limit) }
}

pub fn cuOccupancyAvailableDynamicSMemPerBlock(
    bytes: Out<usize>,
    function: Arc<Function>,
    blocks: i32,
    threads: i32,
) -> Result {
    valid(blocks > 0 && threads > 0)?;
    valid(blocks as u32 <= function.resident_blocks(threads as u32, 0)?)?;
    let share =
        most_shared_bytes(function.device) / blocks as u32 - function.inner.info().static_shared_bytes;
    bytes.set(share.min(function.max_dynamic_shared_bytes()?) as usize)
}
