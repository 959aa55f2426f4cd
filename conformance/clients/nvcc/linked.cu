// Separate compilation with linked_part.cu, per-thread default streams, and a launch after main.
#include "report.cuh"

extern __device__ int base;
__device__ int triple(int value);

__global__ void fill(int *values) { values[threadIdx.x] += base + triple(threadIdx.x); }

static int *values;

int main() {
  values = allocate<int>(4);
  int hundred = 100;
  OK(cudaMemcpyToSymbol(base, &hundred, sizeof hundred));
  // The legacy stream can't be captured, so this shows which one the null stream is.
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  OK(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
  fill<<<1, 4>>>(values);
  OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  OK(cudaGraphInstantiate(&exec, graph));
  OK(cudaGraphLaunch(exec, 0));
  show("filled", values, 4);
  atexit([] {
    fill<<<1, 2, 0, cudaStreamLegacy>>>(values);
    int first = 0;
    RESULT(cudaMemcpyAsync(&first, values, sizeof first, cudaMemcpyDeviceToHost, cudaStreamLegacy));
    SHOW(first);
  });
}
