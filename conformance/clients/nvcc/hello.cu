#include "report.cuh"

__global__ void greet() { printf("hello from thread %d\n", threadIdx.x); }

int main() {
  greet<<<1, 1>>>();
  OK(cudaDeviceSynchronize());
}
