// The runtime API, a function for each of its nouns.
#include <cstring>
#include <thread>

#include "report.cuh"

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int factor;
__managed__ int tally = 5;

template <int Step> __global__ void add(int *values) { values[blockIdx.x * blockDim.x + threadIdx.x] += Step; }
__global__ void scale_table() { table[threadIdx.x] *= factor; }
__global__ void count() { atomicAdd(&tally, 1); }
__global__ void fail() { __trap(); }

struct Wide {
  char tag;
  double weights[40];
};

__global__ void weigh(char first, Wide wide, short last, double *sum) { *sum = first + wide.tag + wide.weights[39] + last; }

__global__ void reverse(int *values) {
  extern __shared__ int kept[];
  kept[threadIdx.x] = values[threadIdx.x] + threadIdx.x;
  __syncthreads();
  values[threadIdx.x] = kept[blockDim.x - 1 - threadIdx.x];
}

__global__ void sample(cudaTextureObject_t texture, float *out) { out[threadIdx.x] = tex2D<float>(texture, threadIdx.x + 1.0f, 1.5f); }
__global__ void fetch(cudaTextureObject_t texture, int *out) { out[threadIdx.x] = tex1Dfetch<int>(texture, 2 * threadIdx.x); }
__global__ void paint(cudaSurfaceObject_t surface) { surf2Dwrite(float(threadIdx.x), surface, 4 * threadIdx.x, 2); }

static int attribute(cudaDeviceAttr which) {
  int value;
  OK(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

static void devices() {
  int device, devices;
  unsigned flags;
  OK(cudaGetDeviceCount(&devices));
  OK(cudaGetDevice(&device));
  SHOW(device);
  RESULT(cudaSetDevice(devices));
  RESULT(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));
  OK(cudaGetDeviceFlags(&flags));
  SHOW(flags);
  cudaDeviceProp p;
  memset(&p, 0x55, sizeof p);
  RESULT(cudaGetDeviceProperties(&p, devices));
  OK(cudaGetDeviceProperties(&p, 0));
  SHOW(p.warpSize);
  SHOW(p.maxThreadsDim[2]);
  SHOW(p.totalConstMem);
  SHOW(p.totalGlobalMem > 0 && p.name[0]);
  SHOW(p.multiProcessorCount == attribute(cudaDevAttrMultiProcessorCount));
  SHOW(p.maxTexture3DAlt[1] == attribute(cudaDevAttrMaxTexture3DHeightAlt));
  SHOW(p.surfaceAlignment == size_t(attribute(cudaDevAttrSurfaceAlignment)));
  SHOW(p.l2CacheSize == attribute(cudaDevAttrL2CacheSize));
  SHOW(p.sharedMemPerBlockOptin == size_t(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)));
  SHOW(p.memoryPoolsSupported == attribute(cudaDevAttrMemoryPoolsSupported));
  SHOW(p.clusterLaunch == attribute(cudaDevAttrClusterLaunch));
}

static void errors() {
  void *memory;
  cudaMalloc(&memory, size_t(1) << 60);
  OK(cudaFree(nullptr));
  std::thread([] { RESULT(cudaPeekAtLastError()); }).join();
  SHOW(cudaPeekAtLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  printf("%s\n", cudaGetErrorName(cudaError_t(12345)));
  for (int code : {9, 98, 209, 700, 719, 999}) printf("%s\n", cudaGetErrorName(cudaError_t(code)));
}

static int *launch_inside_arguments(int *values) {
  add<100><<<1, 2>>>(values);
  return values;
}

static void launches() {
  int *values = allocate<int>(64);
  add<1><<<2, 3>>>(launch_inside_arguments(values));
  std::thread([=] { add<10><<<1, 8>>>(values); OK(cudaDeviceSynchronize()); }).join();
  void *arguments[] = {&values};
  OK(cudaLaunchKernel((void *)add<1>, 1, 1, arguments, 0, 0));
  cudaLaunchConfig_t config = {1, 4};
  OK(cudaLaunchKernelEx(&config, add<10>, values));
  show("added", values, 8);
  reverse<<<1, 64, 64 * sizeof(int)>>>(values);
  show("reversed", values, 64);
  Wide wide = {2};
  wide.weights[39] = 0.5;
  double *sum = allocate<double>(1);
  weigh<<<1, 1>>>(1, wide, 300, sum);
  show("weighed", sum, 1);

  // CUDA 13 changed the code for a bad shape.
  cudaError_t bad_shape = CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
  SHOW((add<1><<<0, 1>>>(values), cudaGetLastError() == bad_shape));
  SHOW((add<1><<<1, 2048>>>(values), cudaGetLastError() == bad_shape));
  SHOW((add<1><<<dim3(1, 70000), 1>>>(values), cudaGetLastError() == bad_shape));
  RESULT((reverse<<<1, 1, 1 << 20>>>(values), cudaGetLastError()));
  RESULT(cudaLaunchKernel((void *)nullptr, 1, 1, arguments, 0, 0));

  cudaFuncAttributes attributes;
  OK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
  OK(cudaFuncGetAttributes(&attributes, reverse));
  SHOW(attributes.maxDynamicSharedSizeBytes);
  SHOW(attributes.maxThreadsPerBlock);
  SHOW(attributes.ptxVersion);
  RESULT((reverse<<<1, 1, 2048>>>(values), cudaGetLastError()));
  int grid, block;
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, add<1>));
  SHOW(block);
}

static void symbols() {
  int three = 3, read[4];
  size_t bytes;
  int *address;
  OK(cudaMemcpyToSymbol(factor, &three, sizeof three));
  OK(cudaMemcpyToSymbolAsync(table, &three, sizeof three, 4));
  scale_table<<<1, 4>>>();
  OK(cudaMemcpyFromSymbol(read, table, 8, 8));
  SHOW(read[1]);
  OK(cudaGetSymbolAddress((void **)&address, table));
  OK(cudaGetSymbolSize(&bytes, table));
  show("table", address, bytes / sizeof(int));
  RESULT(cudaMemcpyToSymbol(table, read, 16, 4));
  RESULT(cudaMemcpyToSymbol(table, read, 4, 0, cudaMemcpyDeviceToHost));
  RESULT(cudaMemcpyToSymbol(three, read, 4));
  tally += 2;
  count<<<1, 3>>>();
  OK(cudaDeviceSynchronize());
  SHOW(tally);
  OK(cudaMemcpyFromSymbol(read, tally, 4));
  SHOW(read[0]);
}

static void describe(const char *name, void *pointer) {
  cudaPointerAttributes a;
  OK(cudaPointerGetAttributes(&a, pointer));
  printf("%s: type %d, device %d, pointers %d %d\n", name, a.type, a.device, a.devicePointer == pointer, a.hostPointer == pointer);
}

static void memory() {
  int *device = allocate<int>(64), *pinned, *managed, *pooled, plain = 0;
  OK(cudaMallocHost(&pinned, 64));
  OK(cudaMallocManaged(&managed, 64));
  describe("device", device + 1), describe("pinned", pinned), describe("managed", managed), describe("plain", &plain);
  pinned[0] = 4, managed[0] = 5;
  add<1><<<1, 1>>>(pinned);
  add<10><<<1, 1>>>(managed);
  OK(cudaDeviceSynchronize());
  SHOW(pinned[0] + managed[0]);
  OK(cudaMallocAsync(&pooled, 16, 0));
  OK(cudaMemsetAsync(pooled, 1, 16));
  OK(cudaMemcpyAsync(device, pooled, 8, cudaMemcpyDeviceToDevice));
  OK(cudaFreeAsync(pooled, 0));
  show("pooled", device, 3);

  void *none = &none;
  RESULT(cudaMalloc(&none, 0));
  SHOW(none == nullptr);
  RESULT(cudaMallocHost(&none, 0));
  RESULT(cudaMallocManaged(&none, 0));
  RESULT(cudaFree(&plain));
  RESULT(cudaFreeHost(nullptr));
  RESULT(cudaMemset(nullptr, 0, 0));
  RESULT(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  RESULT(cudaMemcpy(device, &plain, 4, cudaMemcpyKind(9)));
  RESULT(cudaMemcpy(&plain, pinned, 4, cudaMemcpyHostToHost));
  RESULT(cudaMemcpy(&plain, device, 4, cudaMemcpyHostToDevice));
  RESULT(cudaMemcpy(device, &plain, 4, cudaMemcpyDeviceToHost));
  RESULT(cudaMemcpy(device, &plain, 4, cudaMemcpyDeviceToDevice));
  RESULT(cudaMemcpy(device + 1, device, 4, cudaMemcpyHostToDevice));
  RESULT(cudaMemcpy(device + 1, device, 4, cudaMemcpyDeviceToHost));
  RESULT(cudaMemcpy(&plain, device, 4, cudaMemcpyDeviceToDevice));
  RESULT(cudaMemcpy2D(device, 4, pinned, 8, 8, 2, cudaMemcpyHostToDevice));
  OK(cudaFreeHost(pinned));
  OK(cudaFree(managed));
}

static void boxes() {
  auto source = sequence<char>(21 * 5 * 3), back = std::vector<char>(source.size());
  cudaPitchedPtr box;
  cudaExtent extent = {21, 5, 3};
  OK(cudaMalloc3D(&box, extent));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = {source.data(), 21, 21, 5}, copy.dstPtr = box, copy.extent = extent, copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  OK(cudaMemset3D(box, 9, {4, 2, 3}));
  OK(cudaMemset2D((char *)box.ptr + 7, box.pitch, 3, 2, 11));
  OK(cudaMemcpy2DAsync((char *)box.ptr + 11, box.pitch, source.data(), 7, 3, 4, cudaMemcpyDefault));
  OK(cudaMemcpy2D(back.data(), 21, box.ptr, box.pitch, 21, 15, cudaMemcpyDeviceToHost));
  digest("box", back.data(), back.size());

  cudaArray_t volume;
  auto channels = cudaCreateChannelDesc<short>();
  OK(cudaMalloc3DArray(&volume, &channels, {10, 5, 3}));
  copy = {};
  copy.srcPtr = box, copy.dstArray = volume, copy.extent = {10, 5, 3}, copy.kind = cudaMemcpyDeviceToDevice;
  OK(cudaMemcpy3DAsync(&copy));
  copy = {};
  copy.srcArray = volume, copy.srcPos = {3, 1, 1}, copy.dstPtr = {back.data(), 21, 21, 5}, copy.dstPos = {1, 0, 0};
  copy.extent = {4, 2, 2}, copy.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&copy));
  digest("volume", back.data(), back.size());
  OK(cudaArrayGetInfo(&channels, &extent, nullptr, volume));
  SHOW(channels.x + channels.y + extent.depth);
  OK(cudaFreeArray(volume));
  channels = {8, 8, 8, 0, cudaChannelFormatKindUnsigned};
  RESULT(cudaMallocArray(&volume, &channels, 4, 4));
}

static void textures() {
  auto texels = sequence<float>(8 * 4);
  auto channels = cudaCreateChannelDesc<float>();
  cudaArray_t array;
  OK(cudaMallocArray(&array, &channels, 8, 4, cudaArraySurfaceLoadStore));
  OK(cudaMemcpy2DToArray(array, 0, 0, texels.data(), 32, 32, 4, cudaMemcpyHostToDevice));
  OK(cudaMemcpyToArray(array, 24, 0, texels.data(), 84, cudaMemcpyHostToDevice));
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = array;
  cudaTextureDesc sampling = {{cudaAddressModeBorder}, cudaFilterModeLinear};
  cudaTextureObject_t texture;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  float *out = allocate<float>(8);
  sample<<<1, 8>>>(texture, out);
  show("sampled", out, 8);
  OK(cudaGetTextureObjectTextureDesc(&sampling, texture));
  SHOW(sampling.addressMode[0] * 100 + sampling.filterMode * 10 + sampling.readMode);
  OK(cudaDestroyTextureObject(texture));
  cudaSurfaceObject_t surface;
  OK(cudaCreateSurfaceObject(&surface, &resource));
  paint<<<1, 8>>>(surface);
  OK(cudaMemcpy2DFromArray(texels.data(), 32, array, 0, 0, 32, 4, cudaMemcpyDeviceToHost));
  digest("painted", texels.data(), 128);
  OK(cudaDestroySurfaceObject(surface));
  sampling.readMode = cudaReadModeNormalizedFloat;
  RESULT(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));

  int *linear = allocate<int>(256);
  OK(cudaMemcpy(linear, sequence<int>(16).data(), 64, cudaMemcpyHostToDevice));
  resource = {cudaResourceTypeLinear};
  resource.res.linear = {linear, cudaCreateChannelDesc<int>(), 64};
  RESULT(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  sampling = {{}, cudaFilterModeLinear};
  RESULT(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  sampling = {};
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  fetch<<<1, 4>>>(texture, linear + 16);
  show("fetched", linear + 16, 4);
  OK(cudaGetTextureObjectResourceDesc(&resource, texture));
  SHOW(resource.res.linear.sizeInBytes + resource.res.linear.desc.x);
  resource = {cudaResourceTypePitch2D};
  resource.res.pitch2D = {linear, cudaCreateChannelDesc<int>(), 4, 2, 512};
  sampling.filterMode = cudaFilterModeLinear;
  RESULT(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
}

static void streams() {
  int *values = allocate<int>(4);
  cudaStream_t first, second;
  cudaEvent_t start, end;
  OK(cudaStreamCreate(&first));
  OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  add<1><<<1, 4, 0, first>>>(values);
  OK(cudaEventRecord(start, first));
  static volatile bool released;
  OK(cudaLaunchHostFunc(first, [](void *) { while (!released) std::this_thread::yield(); }, nullptr));
  OK(cudaEventRecord(end, first));
  OK(cudaStreamWaitEvent(second, end));
  SHOW(cudaStreamQuery(second));
  SHOW(cudaGetLastError());
  released = true;
  add<10><<<1, 2, 0, second>>>(values);
  OK(cudaStreamAddCallback(second, [](cudaStream_t, cudaError_t status, void *) { SHOW(status); }, nullptr, 0));
  OK(cudaStreamSynchronize(second));
  float milliseconds;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  SHOW(milliseconds >= 0);
  show("ordered", values, 4);
  OK(cudaStreamDestroy(first));
  OK(cudaEventDestroy(end));
}

static void graphs() {
  int *values = allocate<int>(4), host[4] = {};
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaGraphNode_t captured, copy, added;
  size_t nodes = 1;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  add<1><<<1, 4, 0, stream>>>(values);
  cudaStreamCaptureStatus status;
  OK(cudaStreamGetCaptureInfo(stream, &status));
  SHOW(status);
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphGetNodes(graph, &captured, &nodes));
  cudaKernelNodeParams launch;
  OK(cudaGraphKernelNodeGetParams(captured, &launch));
  SHOW(launch.func == (void *)add<1>);
  launch.func = (void *)add<10>, launch.blockDim = 2;
  OK(cudaGraphAddKernelNode(&added, graph, &captured, 1, &launch));
  OK(cudaGraphAddMemcpyNode1D(&copy, graph, &added, 1, host, values, 16, cudaMemcpyDeviceToHost));
  cudaMemcpy3DParms copied;
  OK(cudaGraphMemcpyNodeGetParams(copy, &copied));
  SHOW(copied.extent.width * 10 + copied.kind);
  cudaGraphNodeParams any = {cudaGraphNodeTypeKernel};
  any.kernel = {(void *)add<100>, 1, 1, 0, launch.kernelParams};
#if CUDART_VERSION >= 13000
  OK(cudaGraphAddNode(&captured, graph, &copy, nullptr, 1, &any));
#else
  OK(cudaGraphAddNode(&captured, graph, &copy, 1, &any));
#endif
  OK(cudaGraphInstantiate(&exec, graph));
  OK(cudaGraphLaunch(exec, stream));
  launch.blockDim = 3;
  OK(cudaGraphExecKernelNodeSetParams(exec, added, &launch));
  OK(cudaGraphLaunch(exec, stream));
  OK(cudaStreamSynchronize(stream));
  show("replayed", host, 4);
  OK(cudaGraphExecDestroy(exec));
  OK(cudaGraphDestroy(graph));
}

static void reset() {
  OK(cudaDeviceReset());
  int *values = allocate<int>(2), *address;
  add<1><<<1, 2>>>(values);
  show("after a reset", values, 2);
  OK(cudaGetSymbolAddress((void **)&address, table));
  show("table", address, 4);
  fail<<<1, 1>>>();
  RESULT(cudaDeviceSynchronize());
  RESULT(cudaGetLastError());
  RESULT(cudaMalloc(&values, 4));
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  for (auto part : {devices, errors, launches, symbols, memory, boxes, textures, streams, graphs, reset}) part();
}
