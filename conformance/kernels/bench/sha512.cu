// Iterated SHA-512 compression: 64-bit rotates, logic and adds. The round constants come as data.
using u64 = unsigned long long;

__device__ u64 rotate(u64 x, int n) { return x >> n | x << (64 - n); }

extern "C" __global__ void sha512(u64* __restrict__ digests, const u64* __restrict__ keys,
                                  const u64* __restrict__ constants, int iterations) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    u64 state[8];
    for (int i = 0; i < 8; i++) state[i] = keys[thread] + constants[i];
    for (int iteration = 0; iteration < iterations; iteration++) {
        u64 w[16] = {state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7], 1ull << 63};
        w[15] = 512;
        u64 a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
#pragma unroll 1
        for (int first = 0; first < 80; first += 16) {
#pragma unroll
            for (int t = 0; t < 16; t++) {
                u64 sum = h + (rotate(e, 14) ^ rotate(e, 18) ^ rotate(e, 41)) + (g ^ (e & (f ^ g))) + constants[first + t] + w[t];
                u64 mixed = (rotate(a, 28) ^ rotate(a, 34) ^ rotate(a, 39)) + ((a & b) | (c & (a | b)));
                h = g, g = f, f = e, e = d + sum, d = c, c = b, b = a, a = sum + mixed;
                u64 x = w[(t + 1) % 16], y = w[(t + 14) % 16];
                w[t] += (rotate(x, 1) ^ rotate(x, 8) ^ x >> 7) + w[(t + 9) % 16] + (rotate(y, 19) ^ rotate(y, 61) ^ y >> 6);
            }
        }
        state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e, state[5] += f, state[6] += g, state[7] += h;
    }
    digests[thread] = state[0] ^ state[1] ^ state[2] ^ state[3] ^ state[4] ^ state[5] ^ state[6] ^ state[7];
}
