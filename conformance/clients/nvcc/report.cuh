// Each program prints what it observes. The lines must be those in its .txt file, which NVIDIA's runtime printed.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <vector>

#define OK(call)                                                           \
  do {                                                                     \
    if (cudaError_t code = (call)) {                                       \
      printf("line %d: %s: %s\n", __LINE__, #call, cudaGetErrorName(code)); \
      exit(1);                                                             \
    }                                                                      \
  } while (0)

// Prints a call's result, and clears the last error.
#define RESULT(...) (printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__)), (void)cudaGetLastError())
#define SHOW(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

template <typename T> T *allocate(size_t count) {
  T *memory;
  OK(cudaMalloc(&memory, count * sizeof(T)));
  OK(cudaMemset(memory, 0, count * sizeof(T)));
  return memory;
}

inline void digest(const char *name, const void *host, size_t bytes) {
  unsigned hash = 2166136261u;
  for (size_t i = 0; i < bytes; i++) hash = (hash ^ static_cast<const unsigned char *>(host)[i]) * 16777619u;
  printf("%s: %08x\n", name, hash);
}

template <typename T> void show(const char *name, const T *device, size_t count) {
  std::vector<T> host(count);
  OK(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDefault));
  if (count > 8) return digest(name, host.data(), count * sizeof(T));
  printf("%s:", name);
  for (T value : host) printf(" %.9g", double(value));
  printf("\n");
}

template <typename T> std::vector<T> sequence(size_t count) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; i++) values[i] = T(i * 7 + 1);
  return values;
}
