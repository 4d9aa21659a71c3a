// Device buffers and result digests of a validation case.
#include "case.cuh"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <numeric>

void check(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
    exit(EXIT_FAILURE);
}

std::vector<CaseDefinition> &all_cases()
{
    static std::vector<CaseDefinition> cases;
    return cases;
}

Case::~Case()
{
    for (void *buffer : buffers)
        check(cudaFree(buffer));
}

void *Case::allocate(size_t bytes)
{
    void *buffer = nullptr;
    check(cudaMalloc(&buffer, bytes));
    buffers.push_back(buffer);
    return buffer;
}

void *Case::repeat(const void *pattern, size_t pattern_bytes, size_t bytes)
{
    char *buffer = static_cast<char *>(allocate(bytes));
    check(cudaMemcpy(buffer, pattern, pattern_bytes, cudaMemcpyHostToDevice));
    for (size_t filled = pattern_bytes; filled < bytes; filled *= 2)
        check(cudaMemcpy(buffer + filled, buffer, std::min(filled, bytes - filled), cudaMemcpyDeviceToDevice));
    return buffer;
}

// std::shuffle would give another order with another C++ library.
std::vector<unsigned> Case::permutation(size_t count)
{
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (size_t i = count; i > 1; i--)
        std::swap(order[i - 1], order[random_bits() % i]);
    return order;
}

void Case::print_result(const void *data, size_t bytes, double magnitude)
{
    uint64_t hash = 0xcbf29ce484222325; // FNV-1a
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ static_cast<const uint8_t *>(data)[i]) * 0x100000001b3;
    printf("hash %016" PRIx64 " magnitude %.6e\n", hash, magnitude);
}
