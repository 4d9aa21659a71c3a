// A scenario is a named function that uses the GPU and prints its results. main.cu runs those that are asked for.
#ifndef TESTS_GPU_SCENARIO_CUH
#define TESTS_GPU_SCENARIO_CUH

#include <cstdint>
#include <cstdio>
#include <cuda_runtime.h>

bool add_scenario(const char *name, void (*run)());

#define SCENARIO(name)                                                     \
    static void scenario_##name();                                         \
    static const bool added_##name = add_scenario(#name, scenario_##name); \
    static void scenario_##name()

void check(cudaError_t status);

// By name, since the headers at hand may be older than the driver. Null if the driver lacks it.
void *driver_function(const char *name);

// Device memory whose words count up from 0.
unsigned *counting_words(size_t count);

// Waits for the GPU, and prints a hash of the words.
void print_words(const unsigned *words, size_t count);

__device__ inline unsigned grid_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

#endif
