"""CuPy 12 against NumPy. Its reductions and sorts are CUB's and Thrust's, built into it by nvcc."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy
import numpy as np

COUNT = 20000
random = np.random.default_rng(1)
floats = random.random(COUNT, dtype=np.float32)
numbers = random.integers(-1000, 1000, COUNT, dtype=np.int32)


def compare(name: str, values: Any, compute: Callable[[Any, Any], Any]) -> None:
    np.testing.assert_allclose(compute(cupy, cupy.asarray(values)).get(), compute(np, values), rtol=1e-5, err_msg=name)
    print(name, flush=True)


compare("arithmetic", floats, lambda xp, a: xp.sqrt(a) * 3 + xp.exp(a))
compare("doubles", floats.astype(np.float64), lambda xp, a: xp.sin(a) / (a + 1))
compare("broadcasting", numbers, lambda xp, a: a[:100, None] * a[None, 100:300:2])
compare("selection", numbers, lambda xp, a: a[a > 0])
compare("sum", floats, lambda xp, a: a.sum())
compare("sums of columns", numbers, lambda xp, a: a.reshape(100, -1).sum(axis=0))
compare("place of the largest", floats, lambda xp, a: a.argmax())
compare("running sum", numbers, lambda xp, a: a.cumsum())
compare("sort", floats, lambda xp, a: xp.sort(a))
compare("sorting order", random.permutation(COUNT).astype(np.int32), lambda xp, a: xp.argsort(a))

squared_error = cupy.ReductionKernel("T x", "T y", "(x - 1) * (x - 1)", "a + b", "y = a", "0", "squared_error")
np.testing.assert_allclose(squared_error(cupy.asarray(floats)).get(), ((floats - 1) ** 2).sum(), rtol=1e-5)

total = cupy.zeros(1, np.int32)
kernel = cupy.RawKernel(Path(__file__).with_name("kernels.cu").read_text(), "total")
with cupy.cuda.Stream() as stream:
    kernel((COUNT // 128 + 1,), (128,), (cupy.asarray(numbers), total, np.int32(COUNT)))
    stream.synchronize()
np.testing.assert_array_equal(total.get(), [numbers.sum()])
