//! Allocation of every kind, and look-up.

use vkcuda::ErrorKind;
use vkcuda::internal::virtual_memory::{self, Access, GRANULARITY, PhysicalMemory};
use vkcuda::internal::*;

use crate::support::*;

#[test]
fn pointers_are_aligned_and_found_from_anywhere_inside() {
    let rig = Rig::new();
    for (kind, size) in [(MemoryKind::Device, 1), (MemoryKind::Device, 5 << 20), (MemoryKind::Managed, 1000)]
    {
        let allocation = rig.context.allocate(size, kind, 9).unwrap();
        let pointer = allocation.pointer();
        assert!(pointer.is_multiple_of(256) && (pointer as i64) > 0);
        let id_at = |pointer| Allocation::find(pointer).map(|found| found.id());
        let found = Allocation::find(pointer + size - 1).unwrap();
        assert_eq!((found.pointer(), found.size(), found.kind(), found.flags()), (pointer, size, kind, 9));
        assert_ne!(id_at(pointer + size), Some(allocation.id()));
        assert_eq!(rig.context.free(pointer + 1).unwrap_err().kind(), ErrorKind::InvalidValue);
        rig.context.free(pointer).unwrap();
        assert_ne!(id_at(pointer), Some(allocation.id()));
    }
}

#[test]
fn running_out_of_memory_is_an_error_that_passes() {
    let rig = Rig::new();
    for (size, kind) in
        [(1 << 50, MemoryKind::Device), (u64::MAX, MemoryKind::Device), (1 << 50, MemoryKind::Pinned)]
    {
        assert_eq!(rig.context.allocate(size, kind, 0).err().unwrap().kind(), ErrorKind::OutOfMemory);
    }
    assert_eq!(rig.read::<u32>(rig.upload(&[5u32]), 1), [5]);
    let MemoryInfo { free, total } = rig.context.memory_info().unwrap();
    assert!(0 < free && free < total);
}

#[test]
fn an_allocation_can_pass_the_drivers_limit_where_buffers_can() {
    let rig = Rig::new();
    let capabilities = rig.context.device().capabilities();
    let (seam, size) = (1 << 30, capabilities.max_allocation_bytes.next_multiple_of(4 << 20) + (4 << 20));
    let allocated = rig.context.allocate(size, MemoryKind::Device, 0);
    if !capabilities.features.contains(Features::SPARSE_BUFFERS) || size > capabilities.memory_bytes {
        return assert_eq!(allocated.err().unwrap().kind(), ErrorKind::OutOfMemory);
    }
    let pointer = allocated.unwrap().pointer();
    let places = [0, seam - 4, size - 8];
    places.iter().for_each(|&at| rig.write(pointer + at, &[at]));
    assert_eq!(places.map(|at| rig.read::<u64>(pointer + at, 1)[0]), places);
}

#[test]
fn copies_and_fills_cross_from_one_buffer_of_a_reservation_to_the_next() {
    let rig = Rig::new();
    let (device, size) = (rig.context.device(), 4 * GRANULARITY);
    let each = 1_u64 << device.capabilities().max_buffer_bytes.min(4 << 30).ilog2();
    let reserved = virtual_memory::reserve(device, 3 * each, 0);
    if !device.capabilities().features.contains(Features::SPARSE_BUFFERS) {
        return assert_eq!(reserved.unwrap_err().kind(), ErrorKind::NotSupported);
    }
    let base = reserved.unwrap();
    // Each has a seam, at a different place.
    let [first, second] = [base + each - size / 2, base + 2 * each - size + GRANULARITY];
    for start in [first, second] {
        virtual_memory::map(start, size, &PhysicalMemory::new(device, size).unwrap()).unwrap();
        virtual_memory::set_access(start, size, Access::ReadWrite).unwrap();
    }
    let bytes = noise(size as usize, 1);
    rig.write(first, &bytes);
    copy(&rig.stream, Transfer::linear(first, second, size)).unwrap();
    enqueue(&rig.stream, Operation::Fill(Fill::linear(first, size, Pattern::U8(7)))).unwrap();
    assert!(rig.read::<u8>(second, bytes.len()) == bytes);
    assert!(rig.read::<u8>(first, bytes.len()) == vec![7; bytes.len()]);
    [first, second].into_iter().for_each(|start| virtual_memory::unmap(start, size).unwrap());
    virtual_memory::free(base, 3 * each).unwrap();
}

#[test]
fn ranges_register_once() {
    let rig = Rig::new();
    let mut memory = noise(20_000, 5);
    let pointer = memory.as_mut_ptr() as u64;
    let register = |pointer, size| {
        // SAFETY: `memory` outlives the registrations.
        let registered = unsafe { rig.context.register(pointer, size, 0) };
        registered.map(drop).map_err(|error| error.kind())
    };
    assert_eq!(register(pointer + 10, 9000), Ok(()));
    assert_eq!(register(pointer + 9000, 100), Err(ErrorKind::AlreadyRegistered));
    assert_eq!(register(4096, 100), Err(ErrorKind::InvalidValue));
    let device = rig.allocate(9000, MemoryKind::Device);
    copy(&rig.stream, Transfer::linear(pointer + 10, device, 9000)).unwrap();
    assert!(rig.read::<u8>(device, 9000) == memory[10..9010]);
    rig.context.unregister(pointer + 10).unwrap();
    assert_eq!(rig.context.unregister(pointer + 10).unwrap_err().kind(), ErrorKind::NotRegistered);
}

#[test]
fn a_pool_hands_pending_memory_back_only_to_the_stream_that_freed_it() {
    let rig = Rig::new();
    let (pool, [first, second]) =
        (Pool::new(rig.context.device()), [true; 2].map(|flag| rig.new_stream(flag)));
    let gate = hold(&first);
    let pointer = first.allocate(&pool, 1000).unwrap().pointer();
    set_word(&first, pointer, 1);
    first.free(pointer).unwrap();
    let elsewhere = second.allocate(&pool, 1000).unwrap().pointer();
    assert_ne!(elsewhere, pointer);
    assert_eq!(first.allocate(&pool, 900).unwrap().pointer(), pointer);
    assert_eq!((pool.usage().used, pool.usage().most_used), (1900, 1900));
    drop(gate);

    pool.set_release_threshold(u64::MAX);
    first.free(pointer).unwrap();
    rig.context.free(elsewhere).unwrap();
    assert!(pool.usage().used == 0 && pool.usage().reserved > 0);
    pool.trim(0);
    assert_eq!(pool.usage().reserved, 0);
}

#[test]
fn mapped_memory_keeps_its_contents_from_one_address_to_another() {
    const PAGE: u64 = GRANULARITY;
    let rig = Rig::new();
    let device = rig.context.device();
    if !device.capabilities().features.contains(Features::SPARSE_BUFFERS) {
        return assert_eq!(
            virtual_memory::reserve(device, PAGE, 0).unwrap_err().kind(),
            ErrorKind::NotSupported
        );
    }
    let base = virtual_memory::reserve(device, 4 * PAGE, 4 * PAGE).unwrap();
    assert!(base.is_multiple_of(4 * PAGE));
    let pages = [(); 2].map(|()| PhysicalMemory::new(device, PAGE).unwrap());
    let fill = |pointer| enqueue(&rig.stream, Operation::Fill(Fill::linear(pointer, 8, Pattern::U8(0))));
    virtual_memory::map(base, PAGE, &pages[0]).unwrap();
    virtual_memory::map(base + PAGE, PAGE, &pages[1]).unwrap();
    assert!(virtual_memory::map(base, PAGE, &pages[1]).is_err() && fill(base).is_err());
    virtual_memory::set_access(base, 2 * PAGE, Access::ReadWrite).unwrap();
    assert!(fill(base + 2 * PAGE - 4).is_err() && virtual_memory::free(base, 4 * PAGE).is_err());
    rig.write(base + PAGE - 4, &[1u32, 2]);

    virtual_memory::unmap(base, 2 * PAGE).unwrap();
    virtual_memory::map(base + 3 * PAGE, PAGE, &pages[1]).unwrap();
    virtual_memory::set_access(base + 3 * PAGE, PAGE, Access::Read).unwrap();
    assert_eq!(rig.read::<u32>(base + 3 * PAGE, 1), [2]);
    assert!(virtual_memory::mapping_at(base + 3 * PAGE + 5).unwrap().memory == pages[1]);
    virtual_memory::unmap(base + 3 * PAGE, PAGE).unwrap();
    virtual_memory::free(base, 4 * PAGE).unwrap();
}
