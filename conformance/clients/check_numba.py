"""A few kernels, for numba's own CUDA target or numba-cuda's."""

from typing import Any

import numpy as np
from numba import cuda

THREADS = 128


@cuda.jit
def block_sums(values: Any, sums: Any) -> None:
    kept = cuda.shared.array(THREADS, np.float64)
    thread = cuda.threadIdx.x
    kept[thread] = values[cuda.grid(1)]
    width = THREADS // 2
    while width > 0:
        cuda.syncthreads()
        if thread < width:
            kept[thread] += kept[thread + width]
        width //= 2
    if thread == 0:
        cuda.atomic.add(sums, cuda.blockIdx.x % 2, kept[0])


numbers = np.arange(THREADS * 256, dtype=np.float64)
found = cuda.to_device(np.zeros(2))
block_sums[256, THREADS](cuda.to_device(numbers), found)
np.testing.assert_array_equal(found.copy_to_host(), numbers.reshape(-1, 2, THREADS).sum(axis=(0, 2)))
np.testing.assert_array_equal(cuda.reduce(lambda a, b: max(a, b))(numbers), numbers.max())
