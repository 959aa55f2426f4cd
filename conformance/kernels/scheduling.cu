// What needs threads to make progress independently, and the asynchronous operations of sm_80.
#include "common.cuh"

__device__ inline void locked_update(u32* lock, volatile u32* total, u32 amount) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *total = *total + amount;
    __threadfence();
    atomicExch(lock, 0);
}

KERNEL(global_lock_within_warp) { locked_update(&out[0], &out[1], draw(in)); }

KERNEL(shared_lock_within_warp) {
    __shared__ u32 lock, total;
    if (thread_in_block() == 0) lock = total = 0;
    __syncthreads();
    locked_update(&lock, &total, draw(in));
    __syncthreads();
    results(out)[0] = total;
}

// Only the code between two barriers is scheduled. It has two ways in, and two ways out.
KERNEL(wait_between_barriers) {
    __shared__ volatile u32 ready, baton;
    u32 t = thread_in_block(), x = draw(in), kept = draw(in, 1);
    if (t == 0) ready = 0;
    __syncthreads();
#pragma unroll 1
    for (u32 round = 1;; round++) {
        if (t == block_size() - 1) baton = x, __threadfence_block(), ready = round;
        if (t < 20) {
            while (ready != round) {}
            __threadfence_block();
            x += baton;
        }
        x = mix(x, __shfl_xor_sync(FULL_WARP, x, 19));
        if (round > blockIdx.x + 1) break;
        __syncthreads();
        x ^= baton;
        __syncthreads();
    }
    __syncthreads();
    results(out)[0] = baton, results(out)[1] = x, results(out)[2] = kept;
}

// Lanes wait for a later lane and for another warp through global memory, where waits are expected to be short.
KERNEL(global_flags_within_block) {
    volatile u32* r = results(out);
    u32 t = thread_in_block(), awaited = t < 3 ? 1 : t == 3 ? 40 : 0, x = draw(in) | 1;
    while (awaited && r[awaited * OUTPUT_WORDS_PER_THREAD] == 0) {}
    r[0] = awaited ? mix(x, r[awaited * OUTPUT_WORDS_PER_THREAD]) | 1 : x;
    r[1] = __shfl_xor_sync(FULL_WARP, r[0], 2);
}

// Each thread waits for the one above it.
KERNEL(relay_between_lanes) {
    __shared__ volatile u32 turn, baton;
    u32 t = thread_in_block();
    if (t == 0) turn = block_size() - 1, baton = 0;
    __syncthreads();
    while (turn != t) {}
    __threadfence_block();
    results(out)[0] = baton = mix(baton, draw(in));
    __threadfence_block();
    turn = t - 1;
}

KERNEL(shuffles_meet_across_branches) {
    u32 x = draw(in), *r = results(out);
    if (x & 1) r[0] = __shfl_xor_sync(FULL_WARP, x, 1);
    else r[1] = mix(__shfl_xor_sync(FULL_WARP, draw(in, 1), 1), x);
}

KERNEL(syncwarps_meet_across_branches) {
    __shared__ u32 slots[128];
    u32 t = thread_in_block();
    if (t & 1) {
        slots[t] = draw(in);
        __syncwarp();
        results(out)[0] = slots[t - 1];
    } else {
        slots[t] = draw(in, 1) * 3;
        __syncwarp();
        results(out)[1] = slots[t + 1] + 1;
    }
}

__device__ inline void wait_at(u32 barrier, u32 threads) {
    asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

__device__ inline void arrive_at(u32 barrier, u32 threads) {
    asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

// Two teams of 64 threads, each with its own barrier and number of rounds.
KERNEL(named_barriers) {
    __shared__ u32 slots[128];
    u32 t = thread_in_block(), team = t / 64, x = draw(in);
    for (u32 round = 0; round < 2 + 3 * team; round++) {
        slots[t] = x;
        wait_at(1 + team, 64);
        x = mix(x, slots[t ^ 33]);
        wait_at(1 + team, 64);
    }
    results(out)[0] = x;
}

KERNEL(producer_and_consumer) {
    constexpr u32 FULL = 1, EMPTY = 2;
    __shared__ u32 buffer[32];
    for (u32 round = 0; round < 5; round++) {
        if (thread_in_block() < 32) {
            if (round > 0) wait_at(EMPTY, 64);
            buffer[lane()] = draw(in, round);
            arrive_at(FULL, 64);
        } else {
            wait_at(FULL, 64);
            results(out)[round] = buffer[31 - lane()];
            if (round < 4) arrive_at(EMPTY, 64);
        }
    }
}

KERNEL(warps_meet_at_different_barriers) {
    __shared__ u32 slots[128];
    u32 t = thread_in_block();
    if (t & 32) {
        slots[t] = draw(in);
        asm volatile("barrier.sync 0;" ::: "memory");
        results(out)[0] = slots[t - 32];
    } else {
        slots[t] = draw(in, 1) * 3;
        asm volatile("barrier.sync 0;" ::: "memory");
        results(out)[1] = slots[t + 32] + 1;
    }
}

KERNEL(asynchronous_copies) {
    __shared__ uint4 staged[128][3];
    u32 t = thread_in_block(), to = __cvta_generic_to_shared(staged[t]);
    size_t from = __cvta_generic_to_global(in + thread_in_grid() % 512 * 8);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
    asm volatile("cp.async.commit_group;");
    asm volatile("cp.async.ca.shared.global [%0+16], [%1+16], 16, %2;" ::"r"(to), "l"(from), "r"(t % 17) : "memory");
    asm volatile("cp.async.ca.shared.global [%0+32], [%1+8], 8;" ::"r"(to), "l"(from) : "memory");
    asm volatile("cp.async.ca.shared.global [%0+40], [%1+4], 4;" ::"r"(to), "l"(from) : "memory");
    asm volatile("cp.async.ca.shared.global [%0+44], [%1], 4, 0;" ::"r"(to), "l"(from) : "memory");
    asm volatile("cp.async.commit_group; cp.async.wait_group 1;" ::: "memory");
    results(out)[12] = staged[t][0].y;
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
    for (int i = 0; i < 3; i++) ((uint4*)results(out))[i] = staged[block_size() - 1 - t][i];
}

__device__ inline void arrive_and_wait(u32 barrier) {
    u64 state;
    u32 done;
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(barrier) : "memory");
    do asm volatile("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                    : "=r"(done) : "r"(barrier), "l"(state) : "memory");
    while (!done);
}

KERNEL(memory_barrier_phases) {
    __shared__ u64 object;
    __shared__ u32 slots[128];
    u32 t = thread_in_block(), x = draw(in), barrier = __cvta_generic_to_shared(&object);
    if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier), "r"(block_size()) : "memory");
    __syncthreads();
#pragma unroll 1
    for (u32 round = 0; round < 3; round++) {
        slots[t] = x;
        arrive_and_wait(barrier);
        x = mix(x, slots[(t + 35) % block_size()]);
        arrive_and_wait(barrier);
    }
    results(out)[0] = x;
}

extern "C" __global__ void litter_shared_memory(u32 even, u32 odd) {
    __shared__ volatile u32 words[1024];
    for (u32 i = threadIdx.x; i < 1024; i += blockDim.x) words[i] = i % 2 ? odd : even;
}

KERNEL(barriers_then_divided_warp) {
    for (int i = 0; i < 4; i++) asm volatile("bar.sync 0;" ::: "memory");
    u32 x = draw(in), odd = __ballot_sync(FULL_WARP, x & 1);
    if (x & 1) results(out)[0] = __shfl_sync(odd, x, __ffs(odd) - 1);
}
