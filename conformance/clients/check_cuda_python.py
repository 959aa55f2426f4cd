"""cuda-python's bindings of NVRTC, nvJitLink and the driver."""

from pathlib import Path
from typing import Any

import numpy as np
from cuda.bindings import driver, nvjitlink, nvrtc

COUNT = 1000


def ok(result: tuple[Any, ...]) -> Any:
    assert result[0] == 0, result[0]
    return result[1] if len(result) > 1 else None


def compile_kernels() -> bytes:
    source = Path(__file__).with_name("kernels.cu").read_bytes()
    program = ok(nvrtc.nvrtcCreateProgram(source, b"kernels.cu", 0, [], []))
    ok(nvrtc.nvrtcCompileProgram(program, 1, [b"--gpu-architecture=compute_80"]))
    ptx = b" " * int(ok(nvrtc.nvrtcGetPTXSize(program)))
    ok(nvrtc.nvrtcGetPTX(program, ptx))
    return ptx


def link(ptx: bytes) -> bytes:
    linker = nvjitlink.create(1, ["-arch=sm_80"])
    nvjitlink.add_data(linker, nvjitlink.InputType.PTX, ptx, len(ptx), "kernels")
    nvjitlink.complete(linker)
    cubin = bytearray(nvjitlink.get_linked_cubin_size(linker))
    nvjitlink.get_linked_cubin(linker, cubin)
    nvjitlink.destroy(linker)
    return bytes(cubin)


ok(driver.cuInit(0))
ok(driver.cuCtxSetCurrent(ok(driver.cuDevicePrimaryCtxRetain(ok(driver.cuDeviceGet(0))))))
stream = ok(driver.cuStreamCreate(0))


def upload(values: Any) -> np.uint64:
    pointer = ok(driver.cuMemAllocAsync(values.nbytes, stream))
    ok(driver.cuMemcpyHtoDAsync(pointer, values, values.nbytes, stream))
    return np.uint64(int(pointer))


def download(pointer: np.uint64, like: Any) -> Any:
    values = np.empty_like(like)
    ok(driver.cuMemcpyDtoHAsync(values, int(pointer), values.nbytes, stream))
    ok(driver.cuStreamSynchronize(stream))
    return values


def launch(image: bytes, name: bytes, *arguments: Any) -> None:
    function = ok(driver.cuModuleGetFunction(ok(driver.cuModuleLoadData(image)), name))
    values = [np.array([argument]) for argument in arguments]
    pointers = np.array([value.ctypes.data for value in values], dtype=np.uint64)
    ok(driver.cuLaunchKernel(function, 8, 1, 1, 128, 1, 1, 0, stream, pointers.ctypes.data, 0))


kernels = compile_kernels()
x = np.arange(COUNT, dtype=np.float32)
y = upload(x)
launch(kernels, b"saxpy", np.float32(2), upload(x), y, np.int32(COUNT))
np.testing.assert_array_equal(download(y, x), 3 * x)

zero = np.zeros(1, np.int32)
total = upload(zero)
launch(link(kernels), b"total", upload(x.astype(np.int32)), total, np.int32(COUNT))
np.testing.assert_array_equal(download(total, zero), [x.sum()])
