//! Reserving addresses, and mapping memory at them.

use std::ptr::{null, null_mut};

use cuda_types::*;

use super::support::*;
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![reservations, allocations, growing, vast, aliases, bad_mappings]
}

const READ_WRITE: CUmemAccessDesc =
    CUmemAccessDesc { location: ON_DEVICE, flags: CU_MEM_ACCESS_FLAGS_PROT_READWRITE };

fn properties() -> CUmemAllocationProp {
    CUmemAllocationProp { r#type: CU_MEM_ALLOCATION_TYPE_PINNED, location: ON_DEVICE, ..Default::default() }
}

fn granule(t: &Trial) -> usize {
    must!(t, cuMemGetAllocationGranularity(_, &properties(), CU_MEM_ALLOC_GRANULARITY_MINIMUM))
}

fn reservations(t: &mut Trial) {
    let _scope = Scope::new(t);
    let size = granule(t);
    t.observe("the granule is a power of two", size.is_power_of_two());
    status!(
        t,
        "recommended",
        cuMemGetAllocationGranularity(_, &properties(), CU_MEM_ALLOC_GRANULARITY_RECOMMENDED)
    );
    status!(
        t,
        "unknown",
        cuMemGetAllocationGranularity(_, &properties(), CUmemAllocationGranularity_flags(9))
    );
    let base = must!(t, cuMemAddressReserve(_, 2 * size, 8 * size, 0, 0));
    t.observe("offset from its alignment", base % (8 * size as u64));
    see!(t, "unmapped", cuMemsetD8_v2(base, 0, 1));
    see!(t, "reserved", cuMemFree_v2(base));
    see!(t, "a part", cuMemAddressFree(base, size));
    see!(t, "plain", cuMemAddressFree(base, 2 * size));
    see!(t, "twice", cuMemAddressFree(base, 2 * size));
    status!(t, "zero bytes", cuMemAddressReserve(_, 0, 0, 0, 0));
    status!(t, "odd size", cuMemAddressReserve(_, 1000, 0, 0, 0));
    status!(t, "odd alignment", cuMemAddressReserve(_, size, 3 * size, 0, 0));
    status!(t, "flags", cuMemAddressReserve(_, size, 0, 0, 1));
}

fn allocations(t: &mut Trial) {
    let _scope = Scope::new(t);
    let size = granule(t);
    let handle = must!(t, cuMemCreate(_, size, &properties(), 0));
    let summary = |all: CUmemAllocationProp| {
        (all.r#type, all.location.r#type, all.location.id, all.requestedHandleTypes)
    };
    see!(t, "plain", cuMemGetAllocationPropertiesFromHandle(_, handle).map(summary));
    see!(t, "plain", cuMemRelease(handle));
    see!(t, "null", cuMemRelease(0));
    status!(t, "zero bytes", cuMemCreate(_, 0, &properties(), 0));
    status!(t, "odd size", cuMemCreate(_, 1000, &properties(), 0));
    status!(t, "too much", cuMemCreate(_, 1 << 46, &properties(), 0));
    status!(t, "flags", cuMemCreate(_, size, &properties(), 1));
    status!(t, "null", cuMemCreate(_, size, null(), 0));
    let location = CUmemLocation { id: NO_DEVICE, ..ON_DEVICE };
    status!(t, "no such device", cuMemCreate(_, size, &CUmemAllocationProp { location, ..properties() }, 0));
}

fn growing(t: &mut Trial) {
    let scope = Scope::new(t);
    let size = granule(t);
    let base = must!(t, cuMemAddressReserve(_, 2 * size, 0, 0, 0));
    let seam = base + size as u64;
    for start in [base, seam] {
        let handle = must!(t, cuMemCreate(_, size, &properties(), 0));
        must!(t, cuMemMap(start, size, 0, handle, 0));
        see!(
            t,
            "is the handle",
            cuMemRetainAllocationHandle(_, (start + 8) as _).map(|found| found == handle)
        );
        (0..2).for_each(|_| must!(t, cuMemRelease(handle)));
    }
    see!(t, "mapped", cuMemGetAccess(_, &ON_DEVICE, base));
    see!(t, "both at once", cuMemSetAccess(base, 2 * size, &READ_WRITE, 1));
    let mut bytes = 0;
    see!(
        t,
        "is one mapping",
        cuMemGetAddressRange_v2(_, &mut bytes, seam + 8).map(|start| (start, bytes) == (seam, size))
    );
    see!(t, "granted", cuMemGetAccess(_, &ON_DEVICE, seam));
    must!(t, cuMemcpyHtoD_v2(seam - 8, [1_u32, 2, 3, 4].as_ptr().cast(), 16));
    scope.step(scope.kernel(c"step"), NO_STREAM, seam - 8, 1);
    t.observe("across the seam", scope.download::<u32>(seam - 8, 4));
    see!(t, "both at once", cuMemUnmap(base, 2 * size));
    see!(t, "unmapped", cuMemGetAccess(_, &ON_DEVICE, base));
    status!(t, "unmapped", cuMemRetainAllocationHandle(_, base as _));
    must!(t, cuMemAddressFree(base, 2 * size));
}

/// Larger than one buffer of most Vulkan drivers. A kernel's threads reach across each place where one might end.
fn vast(t: &mut Trial) {
    let scope = Scope::new(t);
    let (size, whole, step) = (4 * granule(t), 32 << 30, scope.kernel(c"step"));
    let (base, words) = (must!(t, cuMemAddressReserve(_, whole, 0, 0, 0)), size / 4);
    for gibibytes in [2_u64, 4, 28] {
        let (start, handle) =
            (base + (gibibytes << 30) - size as u64 / 2, must!(t, cuMemCreate(_, size, &properties(), 0)));
        must!(t, cuMemMap(start, size, 0, handle, 0));
        must!(t, cuMemSetAccess(start, size, &READ_WRITE, 1));
        must!(t, cuMemcpyHtoD_v2(start, pattern(size).as_ptr().cast(), size));
        let (mut list, blocks) = (parameters![start, gibibytes], words as u32 / 256);
        must!(t, cuLaunchKernel(step, blocks, 1, 1, 256, 1, 1, 0, NO_STREAM, list.as_mut_ptr(), null_mut()));
        let wrong = scope
            .download::<u32>(start, words)
            .into_iter()
            .zip(pattern(size).as_chunks().0)
            .filter(|&(word, old)| {
                word != u32::from_le_bytes(*old).wrapping_mul(3).wrapping_add(gibibytes as u32)
            })
            .count();
        t.observe(format!("wrong words around {gibibytes} GiB"), wrong);
        must!(t, cuMemUnmap(start, size));
        must!(t, cuMemRelease(handle));
    }
    see!(t, "plain", cuMemAddressFree(base, whole));
}

fn aliases(t: &mut Trial) {
    let scope = Scope::new(t);
    let size = granule(t);
    let handle = must!(t, cuMemCreate(_, size, &properties(), 0));
    let views = [(); 2].map(|()| must!(t, cuMemAddressReserve(_, size, 0, 0, 0)));
    for (index, view) in views.into_iter().enumerate() {
        must!(t, cuMemMap(view, size, 0, handle, 0));
        must!(t, cuMemSetAccess(view, size, &READ_WRITE, 1));
        must!(t, cuMemsetD32_v2(view + 4 * index as u64, 5 + index as u32, 1));
    }
    t.observe("each view", views.map(|view| scope.download::<u32>(view, 2)));
    for view in views {
        must!(t, cuMemUnmap(view, size));
        must!(t, cuMemAddressFree(view, size));
    }
    must!(t, cuMemRelease(handle));
}

fn bad_mappings(t: &mut Trial) {
    let _scope = Scope::new(t);
    let size = granule(t);
    let (base, handle) = (
        must!(t, cuMemAddressReserve(_, 4 * size, 0, 0, 0)),
        must!(t, cuMemCreate(_, 2 * size, &properties(), 0)),
    );
    see!(t, "odd address", cuMemMap(base + 256, 2 * size, 0, handle, 0));
    see!(t, "past the allocation", cuMemMap(base, 4 * size, 0, handle, 0));
    see!(t, "an offset", cuMemMap(base, size, size, handle, 0));
    see!(t, "flags", cuMemMap(base, 2 * size, 0, handle, 1));
    see!(t, "unmapped", cuMemSetAccess(base, 2 * size, &READ_WRITE, 1));
    see!(t, "plain", cuMemMap(base, 2 * size, 0, handle, 0));
    see!(t, "twice", cuMemMap(base, 2 * size, 0, handle, 0));
    see!(t, "a part", cuMemUnmap(base, size));
    see!(t, "still mapped", cuMemAddressFree(base, 4 * size));
    see!(t, "plain", cuMemUnmap(base, 2 * size));
    see!(t, "plain", cuMemAddressFree(base, 4 * size));
    must!(t, cuMemRelease(handle));
}
