__device__ int base;
__device__ int triple(int value) { return 3 * value; }
