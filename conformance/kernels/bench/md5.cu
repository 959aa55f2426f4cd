// A password search: each thread tries many candidates of one block, and keeps the least digest word.
__device__ unsigned rotate(unsigned x, int n) { return __funnelshift_l(x, x, n); }

// The integer parts of 2^32 |sin(i + 1)|, worked out by the compiler from the series.
struct Sines {
    unsigned value[64] = {};
    constexpr __device__ Sines() {
        for (int i = 0; i < 64; i++) {
            double x = i + 1, pi = 3.14159265358979323846;
            x -= int(x / pi) * pi;
            double term = x, sum = 0;
            for (int n = 1; n < 40; n += 2) sum += term, term *= -x * x / ((n + 1) * (n + 2));
            value[i] = unsigned(sum * 4294967296.0);
        }
    }
};

extern "C" __global__ void md5(unsigned* __restrict__ least, const uint4* __restrict__ stems,
                               const unsigned* __restrict__ prefixes, int count) {
    constexpr Sines sines;
    constexpr int shifts[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    uint4 stem = stems[thread];
    unsigned best = ~0u;
    for (int candidate = 0; candidate < count; candidate++) {
        unsigned w[16] = {stem.x ^ prefixes[candidate], stem.y, stem.z, stem.w, 0x80};
        w[14] = 128;
        unsigned a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476;
#pragma unroll
        for (int i = 0; i < 64; i++) {
            int round = i / 16, word = (round == 0 ? i : round == 1 ? 5 * i + 1 : round == 2 ? 3 * i + 5 : 7 * i) % 16;
            unsigned f = round == 0 ? d ^ (b & (c ^ d)) : round == 1 ? c ^ (d & (b ^ c)) : round == 2 ? b ^ c ^ d : c ^ (b | ~d);
            unsigned next = b + rotate(a + f + sines.value[i] + w[word], shifts[round][i % 4]);
            a = d, d = c, c = b, b = next;
        }
        best = min(best, a ^ b ^ c ^ d);
    }
    least[thread] = best;
}
