// What some devices do by other means, or would get wrong if left to themselves.
#include "common.cuh"

// The pointer is null, the same in every thread, and never followed.
KERNEL(untaken_loads) {
    const u32* null = (const u32*)(u64)((gridDim.z - 1) * in[0]);
    u32* r = results(out);
    for (u32 i = 0; i < 2; i++) {
        // One guard is the same in every thread, and the other might not be.
        u32 guard = (gridDim.z - 1) * (i == 0 ? 1 : draw(in)), value = draw(in, i);
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.u32 %0, [%1]; }" : "+r"(value) : "l"(null), "r"(guard));
        r[i] = value;
    }
}

// Both halves of each counter always agree. They are a page apart, so a table of locks gives them one.
KERNEL(wide_atomics_never_tear) {
    u64* counters = (u64*)out;
    u32 torn = 0;
    for (u32 i = 0; i < 4; i++) {
        u64* counter = counters + draw(in, i) % 2 * 512;
        u64 step = (draw(in, i) >> 24) * 0x100000001ull;
        u64 old = atomicAdd(counter, step), seen = *(volatile u64*)counter;
        torn += (u32(old) != old >> 32) + (u32(seen) != seen >> 32);
    }
    results(out)[2] = torn;
}

// All that a block may have without asking, which is more than some devices have.
KERNEL(all_shared_memory) {
    constexpr u32 WORDS = 48 * 1024 / 4;
    __shared__ u32 words[WORDS];
    for (u32 i = thread_in_block(); i < WORDS; i += block_size()) words[i] = in[i % INPUT_WORDS] + block_in_grid();
    __syncthreads();
    atomicAdd(&words[WORDS - 1], draw(in));
    ((u8*)words)[thread_in_block()] = draw(in, 1);
    __syncthreads();
    u32* r = results(out);
    r[0] = words[draw(in, 2) % WORDS];
    r[1] = __shfl_xor_sync(FULL_WARP, words[WORDS - 1 - thread_in_block()], 5);
    r[2] = words[thread_in_block() / 4];
}
