// What the two 16-bit matrix products share. A block of eight warps does 128 by 128 of A times the transpose
// of B, through shared memory, and each warp 32 by 64 of that.
#include <cuda_fp16.h>

constexpr int SIDE = 128, DEPTH = 32, PITCH = DEPTH + 8, THREADS = 256;

__device__ void stage(half (*tile)[PITCH], const half* matrix, int n) {
    for (int i = threadIdx.x; i < SIDE * DEPTH / 8; i += THREADS) {
        int row = i / (DEPTH / 8), column = i % (DEPTH / 8) * 8;
        *(uint4*)&tile[row][column] = *(const uint4*)&matrix[row * n + column];
    }
}
