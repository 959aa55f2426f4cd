// Thrust's algorithms, against the host's.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "report.cuh"

template <typename T> bool equal(const thrust::device_vector<T> &device, const std::vector<T> &host) {
  std::vector<T> found(device.size());
  thrust::copy(device.begin(), device.end(), found.begin());
  return found == host;
}

struct ByLowByte {
  __host__ __device__ bool operator()(unsigned a, unsigned b) const { return (a & 255) < (b & 255); }
};

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  // One block's worth, and many.
  for (size_t count : {1000, 50000}) {
    std::vector<unsigned> host(count);
    std::generate(host.begin(), host.end(), std::mt19937(count));
    thrust::device_vector<unsigned> device(host.begin(), host.end());
    printf("%zu values\n", count);

    bool reduced = thrust::reduce(device.begin(), device.end()) == std::accumulate(host.begin(), host.end(), 0u);
    SHOW(reduced);
    thrust::inclusive_scan(device.begin(), device.end(), device.begin());
    std::partial_sum(host.begin(), host.end(), host.begin());
    bool scanned = equal(device, host);
    SHOW(scanned);
    thrust::sort(device.begin(), device.end());
    std::sort(host.begin(), host.end());
    bool sorted_by_radix = equal(device, host);
    SHOW(sorted_by_radix);
    thrust::stable_sort(device.begin(), device.end(), ByLowByte());
    std::stable_sort(host.begin(), host.end(), ByLowByte());
    bool sorted_by_merging = equal(device, host);
    SHOW(sorted_by_merging);
  }
}
