//! Device, pinned and registered memory.

use std::ptr::null_mut;

use cuda_types::*;

use super::sampling::Bench;
use super::support::*;
use super::texture::of_linear;
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![
        allocation,
        information,
        pitched,
        freed_with_the_context,
        pinned,
        pinned_in_kernels,
        host_memory_in_every_use,
        registered
    ]
}

fn allocation(t: &mut Trial) {
    let _scope = Scope::new(t);
    let pointers = [1, 100, 4096, 3 << 20].map(|bytes| must!(t, cuMemAlloc_v2(_, bytes)));
    t.observe("offsets from 256-byte alignment", pointers.map(|pointer| pointer % 256));
    let (base, mut size) = (pointers[1], 0);
    for offset in [0, 99] {
        see!(
            t,
            offset,
            cuMemGetAddressRange_v2(_, &mut size, base + offset).map(|found| (found == base, size))
        );
    }
    see!(t, "no answers wanted", cuMemGetAddressRange_v2(null_mut(), null_mut(), base));
    status!(t, "null", cuMemGetAddressRange_v2(_, &mut size, 0));
    see!(t, "inside", cuMemFree_v2(base + 4));
    see!(t, "as host memory", cuMemFreeHost(base as *mut c_void));
    see!(t, "plain", cuMemFree_v2(base));
    see!(t, "twice", cuMemFree_v2(base));
    status!(t, "freed", cuMemGetAddressRange_v2(_, &mut size, base));
    see!(t, "null", cuMemFree_v2(0));
    status!(t, "zero bytes", cuMemAlloc_v2(_, 0));
    status!(t, "too much", cuMemAlloc_v2(_, 1 << 50));
    status!(t, "all there could be", cuMemAlloc_v2(_, usize::MAX));
    see!(t, "null", cuMemAlloc_v2(null_mut(), 16));
    status!(t, "after failing", cuMemAlloc_v2(_, 16));
}

fn information(t: &mut Trial) {
    let _scope = Scope::new(t);
    let mut total = 0;
    let before = must!(t, cuMemGetInfo_v2(_, &mut total));
    t.observe("free is part of the total", before > 0 && before <= total);
    see!(t, "is the same total", cuDeviceTotalMem_v2(_, 0).map(|bytes| bytes == total));
    see!(t, "no answers wanted", cuMemGetInfo_v2(null_mut(), null_mut()));
}

fn pitched(t: &mut Trial) {
    let _scope = Scope::new(t);
    for (width, height, element) in
        [(1, 3, 4), (513, 2, 8), (1024, 2, 16), (8, 2, 3), (8, 2, 1), (0, 2, 4), (8, 0, 4)]
    {
        let mut pitch = 0;
        let label = format!("{width} by {height} of {element}");
        see!(t, label, cuMemAllocPitch_v2(_, &mut pitch, width, height, element).map(|_| pitch));
    }
    status!(t, "too much", cuMemAllocPitch_v2(_, &mut 0, 1 << 30, 1 << 30, 4));
}

fn freed_with_the_context(t: &mut Trial) {
    let kept = Scope::new(t);
    let gone = Scope::new(t);
    let (device, host) = (gone.upload(&[1_u32]), gone.pinned(&[1_u32]));
    must!(t, cuCtxPushCurrent_v2(kept.context));
    see!(t, "from another context", cuMemFree_v2(gone.upload(&[1_u32])));
    t.observe("read from another context", kept.download::<u32>(device, 1));
    must!(t, cuCtxPopCurrent_v2(_));
    drop(gone);
    see!(t, "plain", cuMemFree_v2(device));
    see!(t, "plain", cuMemFreeHost(host as *mut c_void));
}

fn pinned(t: &mut Trial) {
    let scope = Scope::new(t);
    for flags in [0, CU_MEMHOSTALLOC_PORTABLE, CU_MEMHOSTALLOC_DEVICEMAP, 7] {
        let host = must!(t, cuMemHostAlloc(_, 100, flags));
        see!(t, flags, cuMemHostGetFlags(_, host));
        must!(t, cuMemFreeHost(host));
    }
    let host = must!(t, cuMemAllocHost_v2(_, 100));
    let inside = host.wrapping_byte_add(10);
    see!(t, "cuMemAllocHost's, inside", cuMemHostGetFlags(_, inside));
    see!(t, "is the same", cuMemHostGetDevicePointer_v2(_, inside, 0).map(|device| device == inside as u64));
    status!(t, "flags", cuMemHostGetDevicePointer_v2(_, host, 1));
    see!(t, "pinned", cuMemGetAddressRange_v2(null_mut(), _, inside as u64));
    see!(t, "pinned", cuMemHostUnregister(host));
    see!(t, "pinned", cuMemHostRegister_v2(host, 100, 0));
    see!(t, "pinned", cuMemFree_v2(host as u64));
    see!(t, "inside", cuMemFreeHost(inside));
    see!(t, "plain", cuMemFreeHost(host));
    see!(t, "twice", cuMemFreeHost(host));
    see!(t, "null", cuMemFreeHost(null_mut()));

    let mut pageable = [0_u8; 16];
    for (label, pointer) in
        [("pageable", pageable.as_mut_ptr().cast()), ("device", scope.upload(&[0_u8]) as _)]
    {
        status!(t, label, cuMemHostGetFlags(_, pointer));
        status!(t, label, cuMemHostGetDevicePointer_v2(_, pointer, 0));
    }
    see!(t, "zero bytes", cuMemAllocHost_v2(_, 0).map(|host| host.is_null()));
    see!(t, "zero bytes", cuMemHostAlloc(_, 0, 0).map(|host| host.is_null()));
    status!(t, "unknown flag", cuMemHostAlloc(_, 16, 0x100));
}

fn pinned_in_kernels(t: &mut Trial) {
    let scope = Scope::new(t);
    let words = scope.pinned(&[1_u32, 2, 3, 4]);
    scope.step(scope.kernel(c"step"), NO_STREAM, words, 1);
    let slot = scope.upload(&[words + 4]);
    scope.launch(scope.kernel(c"follow"), 1, NO_STREAM, &mut parameters![slot]);
    must!(t, cuCtxSynchronize());
    t.observe("as a parameter, then through memory", peek::<u32>(words, 4));
}

/// Kernels reach each kind of host memory with atomics, through a texture, and in a graph that is older than it.
fn host_memory_in_every_use(t: &mut Trial) {
    let mut pageable = vec![0_u32; 3 * 1024];
    let bench = Bench::new(t);
    let scope = &bench.scope;
    let (follow, slot, stream) =
        (scope.kernel(c"follow"), scope.upload(&[scope.upload(&[0_u32])]), scope.stream(0));
    must!(t, cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
    (0..2).for_each(|_| scope.launch(follow, 1, stream, &mut parameters![slot]));
    let exec = must!(t, cuGraphInstantiateWithFlags(_, must!(t, cuStreamEndCapture(stream, _)), 0));
    (0..3).for_each(|_| must!(t, cuGraphLaunch(exec, stream)));

    let page = (pageable.as_mut_ptr() as u64).next_multiple_of(4096);
    must!(t, cuMemHostRegister_v2(page as _, 4096, 0));
    let managed = must!(t, cuMemAllocManaged(_, 4096, CU_MEM_ATTACH_GLOBAL));
    for (kind, words) in
        [("pinned", scope.pinned(&[0_u32; 1024])), ("registered", page), ("managed", managed)]
    {
        poke(words, &[10_u32, 20, 30, 40]);
        must!(t, cuMemcpyHtoD_v2(slot, [words + 4].as_ptr().cast(), 8));
        must!(t, cuGraphLaunch(exec, stream));
        bench.run("red.add.u32 [t+8], 1;", words, &[[0; 16]; 64]);
        let image = of_linear(words, (CU_AD_FORMAT_UNSIGNED_INT32, 4), 64);
        let texture = must!(t, cuTexObjectCreate(_, &image, &Default::default(), std::ptr::null()));
        let read = bench.run("tex.1d.v4.u32.s32 {d0, d1, d2, d3}, [t, {r0}];", texture, &[[0; 16]]);
        t.observe(kind, (peek::<u32>(words, 4), read));
    }
    must!(t, cuMemHostUnregister(page as _));
}

fn registered(t: &mut Trial) {
    let mut memory = vec![1_u32; 5 * 1024];
    let scope = Scope::new(t);
    let page = (memory.as_mut_ptr() as u64).next_multiple_of(4096);
    let at = |offset| (page + offset) as *mut c_void;
    see!(t, "unaligned", cuMemHostRegister_v2(at(40), 5000, CU_MEMHOSTREGISTER_DEVICEMAP));
    see!(t, "again", cuMemHostRegister_v2(at(40), 5000, 0));
    see!(t, "overlapping", cuMemHostRegister_v2(at(5000), 100, 0));
    see!(t, "another part of its page", cuMemHostRegister(at(6000), 100, 0));
    see!(t, "registered", cuMemHostGetFlags(_, at(40)));

    let step = scope.kernel(c"step");
    scope.step(step, NO_STREAM, must!(t, cuMemHostGetDevicePointer_v2(_, at(4088), 0)), 1);
    scope.step(step, NO_STREAM, page + 4088, 2);
    must!(t, cuMemsetD32_v2(page + 4092, 9, 1));
    must!(t, cuCtxSynchronize());
    t.observe("across a page, by device and host pointer", peek::<u32>(page + 4084, 6));

    see!(t, "registered", cuMemFreeHost(at(40)));
    see!(t, "inside", cuMemHostUnregister(at(44)));
    see!(t, "plain", cuMemHostUnregister(at(40)));
    see!(t, "twice", cuMemHostUnregister(at(40)));
    see!(t, "the other part", cuMemHostUnregister(at(6000)));
    see!(t, "null", cuMemHostUnregister(null_mut()));
    see!(t, "zero bytes", cuMemHostRegister_v2(at(0), 0, 0));
    see!(t, "null", cuMemHostRegister_v2(null_mut(), 16, 0));
    see!(t, "unknown flag", cuMemHostRegister_v2(at(0), 16, 0x100));
}
