// For programs that check themselves, and that pass on a real GPU too.
#pragma once

#include <cstdio>
#include <cstdlib>

#define EXPECT(...) \
    ((__VA_ARGS__) ? 0 : (printf("%s:%d: not true: %s\n", __FILE__, __LINE__, #__VA_ARGS__), exit(1), 0))
#define CHECK(...) EXPECT((__VA_ARGS__) == cudaSuccess)

template <typename T> T fetch(const T *device)
{
    T value;
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDefault));
    return value;
}

template <typename T> T *zeros(size_t count)
{
    T *device;
    CHECK(cudaMalloc(&device, count * sizeof(T)));
    CHECK(cudaMemset(device, 0, count * sizeof(T)));
    return device;
}

// Appends a decimal digit, so that the number tells the order in which kernels ran.
static __global__ void append(int *number, int digit) { *number = *number * 10 + digit; }
