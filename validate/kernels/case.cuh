// What a validation case is written with: seeded inputs, the launches to time, and a digest of the result.
// A case's launches are repeated with no reset between, so their path and addresses must not depend on what an
// earlier repeat wrote.
#ifndef VALIDATE_KERNELS_CASE_CUH
#define VALIDATE_KERNELS_CASE_CUH

#include <algorithm>
#include <cstdint>
#include <cuda_runtime.h>
#include <functional>
#include <random>
#include <vector>

constexpr int KI = 1024, MI = KI * KI;
constexpr unsigned FULL_WARP = 0xffffffffU;

enum Caches { WARM = 1, COLD = 2, WARM_AND_COLD = WARM | COLD };

inline unsigned blocks_for(size_t items, unsigned items_per_block)
{
    return (items + items_per_block - 1) / items_per_block;
}

// Ends the program if a runtime call failed.
void check(cudaError_t status);

class Case
{
  public:
    using Launches = std::function<void()>;

    Case(std::function<void(const Launches &)> runner, bool prints_results)
        : runner(std::move(runner)), prints_results(prints_results)
    {
    }
    ~Case();

    uint32_t random_bits() { return engine(); }

    float random_float(float low = -1, float high = 1)
    {
        return low + (high - low) * float(random_bits() >> 8) / float(1 << 24);
    }

    template <typename T> T *zeros(size_t count)
    {
        T *buffer = static_cast<T *>(allocate(count * sizeof(T)));
        check(cudaMemset(buffer, 0, count * sizeof(T)));
        return buffer;
    }

    template <typename T> T *upload(const std::vector<T> &values)
    {
        return static_cast<T *>(repeat(values.data(), values.size() * sizeof(T), values.size() * sizeof(T)));
    }

    // Item i is make(i).
    template <typename T, typename Make> T *generate(size_t count, Make make)
    {
        std::vector<T> values(count);
        for (size_t i = 0; i < count; i++)
            values[i] = make(i);
        return upload(values);
    }

    // Random data that steers no address. A long array repeats its beginning, which keeps set-up short.
    template <typename T> T *uniform(size_t count, float low = -1, float high = 1)
    {
        constexpr size_t PERIOD = 65521;
        std::vector<T> values(std::min(count, PERIOD));
        for (T &value : values)
            value = T(random_float(low, high));
        return static_cast<T *>(repeat(values.data(), values.size() * sizeof(T), count * sizeof(T)));
    }

    // Integers below `bound`, with no repetition.
    unsigned *indices(size_t count, unsigned bound)
    {
        return generate<unsigned>(count, [&](size_t) { return random_bits() % bound; });
    }

    std::vector<unsigned> permutation(size_t count);

    void run(const Launches &launches) { runner(launches); }

    // Prints a hash of the bits, and the sum of magnitudes for comparing approximate arithmetic.
    template <typename T> void result(const T *buffer, size_t count)
    {
        if (!prints_results)
            return;
        std::vector<T> values(count);
        check(cudaMemcpy(values.data(), buffer, count * sizeof(T), cudaMemcpyDeviceToHost));
        double magnitude = 0;
        for (const T &value : values)
            magnitude += std::abs(double(value));
        print_result(values.data(), count * sizeof(T), magnitude);
    }

  private:
    void *allocate(size_t bytes);
    void *repeat(const void *pattern, size_t pattern_bytes, size_t bytes);
    static void print_result(const void *data, size_t bytes, double magnitude);

    std::function<void(const Launches &)> runner;
    bool prints_results;
    std::mt19937 engine;
    std::vector<void *> buffers;
};

struct CaseDefinition {
    const char *name;
    Caches caches;
    void (*body)(Case &);
};

std::vector<CaseDefinition> &all_cases();

// `CASE(name, WARM) { ... }` defines a case, whose body sees its Case as `c`.
#define CASE(name, caches)                                                                               \
    static void name##_case(Case &c);                                                                    \
    static const bool name##_registered = (all_cases().push_back({#name, (caches), name##_case}), true); \
    static void name##_case(Case &c)

__device__ inline unsigned global_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ inline unsigned grid_threads() { return gridDim.x * blockDim.x; }

template <typename T> __device__ T warp_sum(T value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_xor_sync(FULL_WARP, value, distance);
    return value;
}

__host__ __device__ inline unsigned scramble(unsigned bits)
{
    bits = (bits ^ (bits >> 16)) * 0x9e3779b1U;
    bits = (bits ^ (bits >> 13)) * 0x85ebca77U;
    return bits ^ (bits >> 16);
}

#endif
