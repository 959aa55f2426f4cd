"""PyCUDA, which compiles every kernel with `nvcc --cubin`."""

from pathlib import Path

import numpy as np
import pycuda.autoinit  # noqa: F401
from pycuda import cumath, driver, gpuarray
from pycuda.compiler import SourceModule
from pycuda.scan import InclusiveScanKernel

COUNT = 5000
x = np.random.default_rng(1).random(COUNT, dtype=np.float32)
numbers = np.arange(COUNT, dtype=np.int32)

module = SourceModule(Path(__file__).with_name("kernels.cu").read_text(), no_extern_c=True)
y = x.copy()
saxpy = module.get_function("saxpy")
saxpy(np.float32(2), driver.In(x), driver.InOut(y), np.int32(COUNT), block=(128, 1, 1), grid=(40, 1))
np.testing.assert_allclose(y, 3 * x, rtol=1e-6)

on_device = gpuarray.to_gpu(x)
np.testing.assert_allclose(cumath.exp(2 * on_device).get(), np.exp(2 * x), rtol=1e-6)
np.testing.assert_array_equal(gpuarray.sum(gpuarray.to_gpu(numbers)).get(), numbers.sum())
np.testing.assert_array_equal(gpuarray.max(on_device).get(), x.max())
np.testing.assert_array_equal(InclusiveScanKernel(np.int32, "a+b")(gpuarray.to_gpu(numbers)).get(), numbers.cumsum())
