// One long chain of dependent steps, which leaves nearly all of the device to other work.
extern "C" __global__ void narrow(unsigned* state, unsigned steps) {
    unsigned x = *state;
#pragma unroll 1
    for (unsigned step = 0; step < steps; step++) x = (x ^ x >> 15) * 747796405u + 1;
    *state = x;
}
