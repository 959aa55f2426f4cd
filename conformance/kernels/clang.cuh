// Mends what clang 19's CUDA headers lack or get wrong, so that it can build the test kernels.
#include <new>

extern "C" inline __device__ unsigned short __usAtomicCAS(unsigned short* cell, unsigned short expected, unsigned short value) {
    asm volatile("atom.cas.b16 %0, [%1], %0, %2;" : "+h"(expected) : "l"(cell), "h"(value) : "memory");
    return expected;
}

// They exchange the mask and the value.
#define EXCHANGED(name, mask, value) decltype(value + 0)(name(value, decltype(value + 0)(mask)))
#define __reduce_add_sync(mask, value) EXCHANGED(__reduce_add_sync, mask, (value))
#define __reduce_min_sync(mask, value) EXCHANGED(__reduce_min_sync, mask, (value))
#define __reduce_max_sync(mask, value) EXCHANGED(__reduce_max_sync, mask, (value))
#define __reduce_and_sync(mask, value) EXCHANGED(__reduce_and_sync, mask, (value))
#define __reduce_or_sync(mask, value) EXCHANGED(__reduce_or_sync, mask, (value))
#define __reduce_xor_sync(mask, value) EXCHANGED(__reduce_xor_sync, mask, (value))
