// A galaxy: particles start on three straight arms, which wind up because the inner ones turn faster.
struct Particle {
    float2 position;
    float size, warmth;
};

// Evenly spread over [0, 1).
__device__ float random(unsigned index, unsigned stream) {
    unsigned bits = index * 0x9e3779b9u + stream * 0x85ebca6bu;
    bits = (bits ^ bits >> 16) * 0x7feb352du;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    return (bits >> 8) * 0x1p-24f;
}

__device__ float2 turned(float2 point, float angle) {
    float sine, cosine;
    sincospif(2 * angle, &sine, &cosine);
    return {point.x * cosine - point.y * sine, point.x * sine + point.y * cosine};
}

extern "C" __global__ void scatter(Particle* particles, unsigned count) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    float radius = 0.95f * random(i, 0), across = (random(i, 1) - random(i, 2)) * (0.03f + 0.12f * radius);
    particles[i] = {turned({radius, across}, i % 3 / 3.0f), 0.004f + 0.008f * random(i, 3), 1 - radius};
}

extern "C" __global__ void advance(Particle* particles, unsigned count, float seconds) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    float2 position = particles[i].position;
    float turns_per_second = 0.25f / (0.2f + hypotf(position.x, position.y));
    particles[i].position = turned(position, turns_per_second * seconds);
}
