// A matrix of 4-bit weights times a vector of 8-bit values, as language models store them: in runs of 32,
// each with a scale. A warp does one row.
#include <cuda_fp16.h>

struct Weights {
    half scale;
    unsigned short nibbles[8];
};
struct Values {
    half scale, sum;
    int bytes[8];
};

extern "C" __global__ void quantised(float* __restrict__ products, const Weights* __restrict__ matrix,
                                     const Values* __restrict__ vector, int runs) {
    int row = blockIdx.x * blockDim.y + threadIdx.y, first = threadIdx.x % 2 * 2;
    float total = 0;
    for (int run = threadIdx.x / 2; run < runs; run += 16) {
        const Weights& weights = matrix[row * runs + run];
        const Values& values = vector[run];
        int dot = 0;
#pragma unroll
        for (int i = first; i < first + 2; i++) {
            int packed = weights.nibbles[2 * i] | weights.nibbles[2 * i + 1] << 16;
            dot = __dp4a(packed & 0x0f0f0f0f, values.bytes[i], dot);
            dot = __dp4a(packed >> 4 & 0x0f0f0f0f, values.bytes[i + 4], dot);
        }
        total += __half2float(weights.scale) * (dot * __half2float(values.scale) - 4 * __half2float(values.sum));
    }
    for (int step = 16; step > 0; step /= 2) total += __shfl_xor_sync(~0u, total, step);
    if (threadIdx.x == 0) products[row] = total;
}
