// Causal attention with a running softmax over tiles of keys, on 16-bit inputs. Four lanes share a query.
#include <cuda_fp16.h>

constexpr int PAIRS = 32, SHARE = PAIRS / 4, TILE = 32;

extern "C" __global__ void __launch_bounds__(4 * TILE)
    attention(float2* __restrict__ out, const half2* __restrict__ queries, const half2* __restrict__ keys,
              const half2* __restrict__ values, int length) {
    __shared__ half2 key_tile[TILE][PAIRS], value_tile[TILE][PAIRS];
    int position = blockIdx.x * TILE + threadIdx.x / 4, part = threadIdx.x % 4 * SHARE;
    size_t head = size_t(blockIdx.y) * length * PAIRS, mine = head + position * PAIRS + part;
    float2 query[SHARE], sum[SHARE] = {};
    for (int i = 0; i < SHARE; i++) query[i] = __half22float2(queries[mine + i]);
    float highest = -INFINITY, weights = 0;
    for (int first = 0; first <= blockIdx.x * TILE; first += TILE) {
        __syncthreads();
        for (int i = threadIdx.x; i < TILE * PAIRS; i += 4 * TILE) {
            key_tile[i / PAIRS][i % PAIRS] = keys[head + first * PAIRS + i];
            value_tile[i / PAIRS][i % PAIRS] = values[head + first * PAIRS + i];
        }
        __syncthreads();
#pragma unroll 4
        for (int j = 0; j < TILE; j++) {
            float score = 0;
            for (int i = 0; i < SHARE; i++) {
                float2 key = __half22float2(key_tile[j][part + i]);
                score += query[i].x * key.x + query[i].y * key.y;
            }
            score += __shfl_xor_sync(~0u, score, 1);
            score += __shfl_xor_sync(~0u, score, 2);
            score = first + j <= position ? 0.125f * score : -INFINITY;
            float higher = fmaxf(highest, score), fade = __expf(highest - higher), weight = __expf(score - higher);
            highest = higher, weights = weights * fade + weight;
            for (int i = 0; i < SHARE; i++) {
                float2 value = __half22float2(value_tile[j][part + i]);
                sum[i] = {sum[i].x * fade + weight * value.x, sum[i].y * fade + weight * value.y};
            }
        }
    }
    for (int i = 0; i < SHARE; i++) out[mine + i] = {sum[i].x / weights, sum[i].y / weights};
}
