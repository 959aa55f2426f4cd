//! Work that can run side by side. Each row is timed in one stream and in several: overlap is the difference.

use std::time::Duration;

use cuda_types::{CU_STREAM_NON_BLOCKING, CUstream};

use super::host::{assert_counts_up, count_up, with_pinned};
use super::time;
use crate::workloads::Size;
use crate::{Gpu, Shape, Succeed, ptx};

/// Lends `N` handles to so many different streams.
fn with_streams<const N: usize, T>(gpu: Gpu, distinct: usize, work: impl FnOnce([CUstream; N]) -> T) -> T {
    let mut streams = vec![CUstream::NULL; distinct];
    // SAFETY: the pointers are to locals, and the handles are live.
    unsafe {
        gpu.synchronize();
        streams
            .iter_mut()
            .for_each(|stream| gpu.cuda.cuStreamCreate(stream, CU_STREAM_NON_BLOCKING).succeed());
        let result = work(std::array::from_fn(|index| streams[index % distinct]));
        streams.iter().for_each(|&stream| gpu.cuda.cuStreamDestroy_v2(stream).succeed());
        result
    }
}

/// What `narrow` leaves.
fn state_after(steps: u32) -> u32 {
    (0..steps).fold(0, |x, _| (x ^ x >> 15).wrapping_mul(747_796_405).wrapping_add(1))
}

/// Four kernels of one thread each.
pub fn kernels(gpu: Gpu, streams: usize) -> Duration {
    let (module, states, steps) = (gpu.module(ptx!("bench/narrow")), gpu.zeroed::<u32>(4), 20_000_u32);
    let (kernel, mut rounds) = (module.kernel("narrow"), 0);
    let each = with_streams(gpu, streams, |streams: [_; 4]| {
        time(gpu, || {
            for (stream, state) in streams.into_iter().zip((states.pointer..).step_by(4)) {
                kernel.launch_on(stream, Shape::linear(1, 1), &[&state, &steps]).succeed();
            }
            rounds += 1;
        })
    });
    assert_eq!(states.read(), [state_after(rounds * steps); 4]);
    each
}

/// An upload, a kernel and a download, of about the same length.
pub fn copies(gpu: Gpu, size: Size, streams: usize) -> Duration {
    let (words, steps) = if size == Size::Full { (8 << 20, 50_000_u32) } else { (1 << 18, 1000) };
    let (module, state) = (gpu.module(ptx!("bench/narrow")), gpu.zeroed::<u32>(1));
    let (kernel, mut rounds) = (module.kernel("narrow"), 0);
    with_pinned(gpu, 2 * words, |host| {
        let (source, target) = host.split_at_mut(words);
        count_up(source);
        let (incoming, outgoing) = (gpu.zeroed::<u32>(words), gpu.upload(source));
        let (from, to, bytes) = (source.as_ptr().cast(), target.as_mut_ptr().cast(), incoming.bytes());
        let each = with_streams(gpu, streams, |[up, compute, down]| {
            // SAFETY: each range has this many bytes, and the device is idle before any is freed.
            time(gpu, || unsafe {
                gpu.cuda.cuMemcpyHtoDAsync_v2(incoming.pointer, from, bytes, up).succeed();
                kernel.launch_on(compute, Shape::linear(1, 1), &[&state, &steps]).succeed();
                gpu.cuda.cuMemcpyDtoHAsync_v2(to, outgoing.pointer, bytes, down).succeed();
                rounds += 1;
            })
        });
        assert_counts_up(target);
        assert_counts_up(&incoming.read());
        assert_eq!(state.read(), [state_after(rounds * steps)]);
        each
    })
}
