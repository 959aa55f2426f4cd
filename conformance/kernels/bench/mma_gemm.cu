// A 16-bit matrix product with 32-bit sums, by `ldmatrix` and `mma.sync`.
#include "tiles.cuh"

__device__ void load_tiles(unsigned (&to)[4], const half* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(unsigned(__cvta_generic_to_shared(row)))
                 : "memory");
}

__device__ void multiply(float (&sum)[4], const unsigned (&a)[4], const unsigned* b) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

extern "C" __global__ void __launch_bounds__(THREADS)
    mma_gemm(float* __restrict__ c, const half* __restrict__ a, const half* __restrict__ b, int n, int depth,
             float alpha) {
    __shared__ __align__(32) half a_tile[SIDE][PITCH], b_tile[SIDE][PITCH];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, row = warp / 2 * 32, column = warp % 2 * 64;
    float sums[2][8][4] = {};
    for (int first = 0; first < depth; first += DEPTH) {
        stage(a_tile, a + blockIdx.y * SIDE * n + first, n);
        stage(b_tile, b + blockIdx.x * SIDE * n + first, n);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < DEPTH; k += 16) {
            unsigned rows[2][4], columns[4][4];
            for (int i = 0; i < 2; i++) load_tiles(rows[i], &a_tile[row + 16 * i + lane % 16][k + lane / 16 * 8]);
            for (int j = 0; j < 4; j++)
                load_tiles(columns[j], &b_tile[column + 16 * j + lane / 16 * 8 + lane % 8][k + lane / 8 % 2 * 8]);
            for (int i = 0; i < 2; i++)
                for (int j = 0; j < 8; j++) multiply(sums[i][j], rows[i], &columns[j / 2][j % 2 * 2]);
        }
        __syncthreads();
    }
    c += (blockIdx.y * SIDE + row + lane / 4) * n + blockIdx.x * SIDE + column + lane % 4 * 2;
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 8; j++) {
            const float* pair = &sums[i / 2][j][i % 2 * 2];
            *(float2*)&c[8 * i * n + 8 * j] = {alpha * pair[0], alpha * pair[1]};
        }
}
