// What the checks of the bindings compile.
extern "C" __global__ void saxpy(float a, const float *x, float *y, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += a * x[i];
}

extern "C" __global__ void total(const int *values, int *sum, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, value = i < count ? values[i] : 0;
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(~0u, value, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(sum, value);
}
