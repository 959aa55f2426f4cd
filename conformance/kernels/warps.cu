// Shuffles, votes and their kin, in whole, partial and divided warps.
#include "common.cuh"

KERNEL(lane_registers) {
    u32* r = results(out);
    asm("mov.u32 %0, %%laneid;" : "=r"(r[0]));
    asm("mov.u32 %0, %%lanemask_eq;" : "=r"(r[1]));
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(r[2]));
    asm("mov.u32 %0, %%lanemask_le;" : "=r"(r[3]));
    asm("mov.u32 %0, %%lanemask_gt;" : "=r"(r[4]));
    asm("mov.u32 %0, %%lanemask_ge;" : "=r"(r[5]));
}

KERNEL(shuffles) {
    u32 x = draw(in), y = draw(in, 1), *r = results(out);
    r[0] = __shfl_sync(FULL_WARP, x, 5), r[1] = __shfl_sync(FULL_WARP, x, y);
    r[2] = __shfl_up_sync(FULL_WARP, x, 3), r[3] = __shfl_down_sync(FULL_WARP, x, 17);
    r[4] = __shfl_xor_sync(FULL_WARP, x, 21), r[5] = __shfl_sync(FULL_WARP, x, y, 8);
    r[6] = __shfl_up_sync(FULL_WARP, x, 1, 4), r[7] = __shfl_down_sync(FULL_WARP, x, 5, 16);
    r[8] = __shfl_xor_sync(FULL_WARP, x, 9, 8);
    *(double*)&r[10] = __shfl_down_sync(FULL_WARP, double(x), 1);
}

KERNEL(votes) {
    u32 x = draw(in), mask = present_lanes(), *r = results(out);
    r[0] = __ballot_sync(mask, x & 1), r[1] = __ballot_sync(mask, true);
    r[2] = __any_sync(mask, x % 32 == 0), r[3] = __all_sync(mask, x % 32 != 0);
    r[4] = __uni_sync(mask, x % 32 == 0), r[5] = __all_sync(mask, true);
}

KERNEL(scan_of_partial_warp) {
    u32 sum = draw(in) % 1000, mask = present_lanes();
    for (u32 offset = 1; offset < 32; offset *= 2) {
        u32 below = __shfl_up_sync(mask, sum, offset);
        if (lane() >= offset) sum += below;
    }
    results(out)[0] = sum;
    results(out)[1] = __shfl_sync(mask, sum, 31 - __clz(mask));
}

KERNEL(both_sides_of_a_branch) {
    u32 x = draw(in), present = present_lanes(), odd = __ballot_sync(present, x & 1), *r = results(out);
    if (x & 1) {
        r[0] = __shfl_sync(odd, x, __ffs(odd) - 1);
        r[1] = __ballot_sync(odd, x & 2);
    } else {
        u32 even = present & ~odd;
        r[2] = __all_sync(even, x & 12);
        r[3] = __shfl_sync(even, x * 3, 31 - __clz(even));
    }
    r[4] = __ballot_sync(present, x & 4);
}

// Both halves run the same instruction, each with a mask of its own.
KERNEL(half_warp_masks) {
    u32 x = draw(in), half = 0xffff << (lane() & 16), *r = results(out);
    r[0] = __ballot_sync(half, x & 1) & half, r[1] = __any_sync(half, x % 16 == 0);
    r[2] = __shfl_xor_sync(half, x, 7), r[3] = __reduce_add_sync(half, x);
}

KERNEL(shrinking_loop) {
    u32 x = draw(in), left = x % 6, staying = __ballot_sync(present_lanes(), left > 0);
    while (left > 0) {
        x = mix(x, __shfl_sync(staying, x, __ffs(staying) - 1));
        staying = __ballot_sync(staying, --left > 0);
    }
    results(out)[0] = x;
    results(out)[1] = __shfl_sync(present_lanes(), x, 0);
}

// Each warp takes its own path, for its own number of rounds.
KERNEL(warps_diverge_from_each_other) {
    u32 x = draw(in), choice = in[thread_in_grid() / 32];
    for (u32 i = 0; i < choice % 5; i++) {
        if (choice >> (8 + i) & 1) x += __shfl_xor_sync(FULL_WARP, x, i + 1);
        else x = mix(x, __ballot_sync(FULL_WARP, x >> 9 & 1));
    }
    results(out)[0] = x;
}

// A mask may name lanes that have exited.
KERNEL(after_lanes_exit) {
    u32 x = draw(in), *r = results(out);
    if (x % 4 == 0) return;
    u32 alive = r[0] = __ballot_sync(FULL_WARP, true);
    r[1] = __all_sync(FULL_WARP, x % 4 != 0);
    r[2] = __shfl_sync(FULL_WARP, x, __ffs(alive) - 1);
}

KERNEL(active_mask) {
    u32 x = draw(in), *r = results(out);
    r[0] = __activemask();
    if (x & 1) r[1] = __activemask();
    __syncwarp(present_lanes());
    r[2] = __activemask();
}

KERNEL(matches) {
    u32 x = draw(in), mask = present_lanes(), *r = results(out);
    int same;
    r[0] = __match_any_sync(mask, x % 5), r[1] = __match_any_sync(mask, u64(x % 3) << 40 | x >> 31);
    r[2] = __match_all_sync(mask, x % 64 == 0, &same), r[3] = same;
}

KERNEL(reductions) {
    u32 x = draw(in), mask = present_lanes(), *r = results(out);
    r[0] = __reduce_add_sync(mask, x), r[1] = __reduce_min_sync(mask, x), r[2] = __reduce_max_sync(mask, int(x));
    r[3] = __reduce_and_sync(mask, x | 0xffff), r[4] = __reduce_or_sync(mask, x & x >> 9 & x >> 18);
    r[5] = __reduce_xor_sync(__match_any_sync(mask, x % 3), x);
}

KERNEL(shared_memory_with_syncwarp) {
    __shared__ u32 slots[256];
    u32 t = thread_in_block(), x = draw(in);
    for (u32 distance = 16; distance > 0; distance /= 2) {
        slots[t] = x;
        __syncwarp();
        x = mix(x, slots[t ^ distance]);
        __syncwarp();
    }
    results(out)[0] = x;
}

// One lane claims room for all that have something to write.
KERNEL(aggregated_atomics) {
    if (draw(in) % 3 == 0) {
        u32 active = __activemask(), leader = __ffs(active) - 1, start = 0;
        if (lane() == leader) start = atomicAdd(out, __popc(active));
        out[1 + __shfl_sync(active, start, leader) + __popc(active & ((1u << lane()) - 1))] += 1;
    }
}
