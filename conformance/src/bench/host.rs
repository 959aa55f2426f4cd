//! The rows that time the driver itself.

use std::time::Duration;
use std::{ptr, slice};

use cuda_types::{CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_SET_CAPTURE_DEPENDENCIES};

use super::{overlap, time};
use crate::workloads::Size;
use crate::{Buffer, Gpu, Shape, Succeed, ptx};

pub type Operation = (&'static str, fn(Gpu, Size) -> Duration);

pub const OPERATIONS: &[Operation] = &[
    ("launch, back to back", |gpu, _| launches(gpu, || ())),
    ("launch and wait", |gpu, _| launches(gpu, || gpu.synchronize())),
    ("graph replay, chain of 100", |gpu, _| replays(gpu, 1, 100)),
    ("graph replay, 10 chains of 10", |gpu, _| replays(gpu, 10, 10)),
    ("four narrow kernels, one stream", |gpu, _| overlap::kernels(gpu, 1)),
    ("four narrow kernels, four streams", |gpu, _| overlap::kernels(gpu, 4)),
    ("upload, kernel and download, one stream", |gpu, size| overlap::copies(gpu, size, 1)),
    ("upload, kernel and download, three streams", |gpu, size| overlap::copies(gpu, size, 3)),
    ("pinned upload", |gpu, size| with_pinned(gpu, copy_words(size), |host| upload(gpu, host))),
    ("pinned download", |gpu, size| with_pinned(gpu, copy_words(size), |host| download(gpu, host))),
    ("pageable upload", |gpu, size| upload(gpu, &mut vec![0; copy_words(size)])),
    ("pageable download", |gpu, size| download(gpu, &mut vec![0; copy_words(size)])),
    ("alloc and free, 4 KiB", |gpu, _| time(gpu, || drop(Buffer::<u8>::allocate(gpu, 4 << 10)))),
    ("alloc and free, 16 MiB", |gpu, _| time(gpu, || drop(Buffer::<u8>::allocate(gpu, 16 << 20)))),
];

/// 128 MiB at full size.
fn copy_words(size: Size) -> usize {
    if size == Size::Full { 32 << 20 } else { 1 << 18 }
}

/// Each launch depends on the one before.
fn launches(gpu: Gpu, after_each: impl Fn()) -> Duration {
    let (module, counter) = (gpu.module(ptx!("bench/increment")), gpu.zeroed::<u32>(1));
    let kernel = module.kernel("increment");
    let mut launched = 0;
    let each = time(gpu, || {
        kernel.launch(Shape::linear(1, 1), &[&counter]);
        launched += 1;
        after_each();
    });
    assert_eq!(counter.read(), [launched], "launches were lost, or overlapped");
    each
}

/// A graph of independent chains, each captured from launches that depend on the one before.
fn replays(gpu: Gpu, chains: usize, length: u32) -> Duration {
    let (cuda, module) = (gpu.cuda, gpu.module(ptx!("bench/increment")));
    let (kernel, counters) = (module.kernel("increment"), gpu.zeroed::<u32>(chains));
    let (mut stream, mut graph, mut exec) = Default::default();
    let mut launched = 0;
    // SAFETY: the pointers are to locals or null, and the handles are live.
    let each = unsafe {
        cuda.cuStreamCreate(&mut stream, 0).succeed();
        cuda.cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL).succeed();
        for counter in (counters.pointer..).step_by(4).take(chains) {
            let set = CU_STREAM_SET_CAPTURE_DEPENDENCIES;
            cuda.cuStreamUpdateCaptureDependencies(stream, ptr::null_mut(), 0, set).succeed();
            (0..length).for_each(|_| kernel.launch_on(stream, Shape::linear(1, 1), &[&counter]).succeed());
        }
        cuda.cuStreamEndCapture(stream, &mut graph).succeed();
        cuda.cuGraphInstantiateWithFlags(&mut exec, graph, 0).succeed();
        let each = time(gpu, || {
            cuda.cuGraphLaunch(exec, stream).succeed();
            launched += length;
        });
        cuda.cuGraphExecDestroy(exec).succeed();
        cuda.cuGraphDestroy(graph).succeed();
        cuda.cuStreamDestroy_v2(stream).succeed();
        each
    };
    assert_eq!(counters.read(), vec![launched; chains], "launches were lost, or overlapped");
    each
}

pub fn with_pinned(gpu: Gpu, words: usize, measure: impl FnOnce(&mut [u32]) -> Duration) -> Duration {
    let mut host = ptr::null_mut();
    // SAFETY: the slice is the allocation, initialised, and ends before it is freed.
    unsafe {
        gpu.cuda.cuMemHostAlloc(&mut host, words * 4, 0).succeed();
        host.write_bytes(0, words * 4);
        let each = measure(slice::from_raw_parts_mut(host.cast(), words));
        gpu.cuda.cuMemFreeHost(host).succeed();
        each
    }
}

pub fn count_up(words: &mut [u32]) {
    words.iter_mut().zip(0..).for_each(|(word, index)| *word = index);
}

pub fn assert_counts_up(words: &[u32]) {
    assert!(words.iter().zip(0..).all(|(&word, index)| word == index), "the copy changed the data");
}

fn upload(gpu: Gpu, host: &mut [u32]) -> Duration {
    count_up(host);
    let device = gpu.zeroed(host.len());
    let each = time(gpu, || device.write(host));
    host.fill(0);
    device.read_into(host);
    assert_counts_up(host);
    each
}

fn download(gpu: Gpu, host: &mut [u32]) -> Duration {
    count_up(host);
    let device = gpu.upload(host);
    host.fill(0);
    let each = time(gpu, || device.read_into(host));
    assert_counts_up(host);
    each
}
