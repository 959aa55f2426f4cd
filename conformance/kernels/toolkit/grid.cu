// `grid.sync()`. Each round makes one half of `words` from the other's far end.
#include <cooperative_groups.h>

extern "C" __global__ void rounds(unsigned* words, unsigned count, unsigned times) {
    auto grid = cooperative_groups::this_grid();
    for (unsigned round = 0; round < times; round++) {
        unsigned *from = words + round % 2 * count, *to = words + (round + 1) % 2 * count;
        for (unsigned i = grid.thread_rank(); i < count; i += grid.size()) to[i] = from[count - 1 - i] * 3 + i;
        grid.sync();
    }
}
