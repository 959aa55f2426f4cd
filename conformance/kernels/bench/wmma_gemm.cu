// A 16-bit matrix product with 32-bit sums, by `wmma`.
#include <mma.h>

#include "tiles.cuh"

using namespace nvcuda::wmma;

extern "C" __global__ void __launch_bounds__(THREADS)
    wmma_gemm(float* __restrict__ c, const half* __restrict__ a, const half* __restrict__ b, int n, int depth,
              float alpha) {
    __shared__ __align__(32) half a_tile[SIDE][PITCH], b_tile[SIDE][PITCH];
    int warp = threadIdx.x / 32, row = warp / 2 * 32, column = warp % 2 * 64;
    fragment<accumulator, 16, 16, 16, float> sums[2][4];
    for (int i = 0; i < 8; i++) fill_fragment(sums[i / 4][i % 4], 0);
    for (int first = 0; first < depth; first += DEPTH) {
        stage(a_tile, a + blockIdx.y * SIDE * n + first, n);
        stage(b_tile, b + blockIdx.x * SIDE * n + first, n);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < DEPTH; k += 16) {
            fragment<matrix_a, 16, 16, 16, half, row_major> rows[2];
            fragment<matrix_b, 16, 16, 16, half, col_major> columns[4];
            for (int i = 0; i < 2; i++) load_matrix_sync(rows[i], &a_tile[row + 16 * i][k], PITCH);
            for (int j = 0; j < 4; j++) load_matrix_sync(columns[j], &b_tile[column + 16 * j][k], PITCH);
            for (int i = 0; i < 2; i++)
                for (int j = 0; j < 4; j++) mma_sync(sums[i][j], rows[i], columns[j], sums[i][j]);
        }
        __syncthreads();
    }
    c += (blockIdx.y * SIDE + row) * n + blockIdx.x * SIDE + column;
#pragma unroll
    for (int i = 0; i < 8; i++) {
        auto& sum = sums[i / 4][i % 4];
        for (float& element : sum.x) element *= alpha;
        store_matrix_sync(c + i / 4 * 16 * n + i % 4 * 16, sum, n, mem_row_major);
    }
}
