// What the families of Hopper's test vectors share. A family is a list of cases, each drawn from its own seed.
#ifndef TESTS_EMULATE_HOPPER_CASES_CUH
#define TESTS_EMULATE_HOPPER_CASES_CUH

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

using Words = std::vector<uint32_t>;

// Takes one case's result. Cases of the same name share a line of the record.
void report(const std::string &name, const Words &result);

struct Draws {
    std::mt19937_64 random;

    explicit Draws(uint64_t seed) : random(seed) {}
    uint32_t word()
    {
        return uint32_t(random());
    }
    int between(int least, int most)
    {
        return least + int(random() % (most - least + 1));
    }
    bool one_in(int count)
    {
        return random() % count == 0;
    }
};

inline void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

struct DeviceWords {
    uint32_t *data;
    size_t count;

    explicit DeviceWords(const Words &words) : count(words.size())
    {
        check(cudaMalloc(&data, count * sizeof *data));
        check(cudaMemcpy(data, words.data(), count * sizeof *data, cudaMemcpyHostToDevice));
    }
    DeviceWords(const DeviceWords &) = delete;
    ~DeviceWords()
    {
        cudaFree(data);
    }

    Words read() const
    {
        Words words(count);
        check(cudaGetLastError());
        check(cudaMemcpy(words.data(), data, count * sizeof *data, cudaMemcpyDeviceToHost));
        return words;
    }
};

// An element's type. Integers have no exponent.
struct Format {
    int bits, exponent_bits;
};
constexpr Format E4M3{8, 4}, E5M2{8, 5}, F16{16, 5}, BF16{16, 8}, F32{32, 8}, INTEGERS{32, 0};

// How far apart the exponents of a case's values lie. WILD has subnormals, and now and then an infinity or a NaN.
enum Spread { CLOSE, WIDE, TINY, WILD, SPREAD_COUNT };

inline uint32_t draw_element(Draws &draws, Format format, Spread spread)
{
    uint32_t bits = draws.word() >> (32 - format.bits);
    if (!format.exponent_bits)
        return bits;
    int top = (1 << format.exponent_bits) - 1, bias = top / 2, fraction_bits = format.bits - 1 - format.exponent_bits;
    int exponent = spread == CLOSE  ? draws.between(bias - 1, bias + 1)
                   : spread == WIDE ? draws.between(bias - 7, bias + 4)
                   : spread == TINY ? draws.between(0, 3) + (draws.one_in(2) ? 0 : bias / 2)
                                    : draws.between(0, top - !draws.one_in(8));
    uint32_t kept = draws.one_in(16) ? 1U << (format.bits - 1) : ~(uint32_t(top) << fraction_bits);
    exponent = draws.one_in(16) ? 0 : exponent;
    return (bits & kept) | uint32_t(exponent) << fraction_bits;
}

inline Words draw_words(Draws &draws, size_t count, Format format, Spread spread)
{
    Words words(count);
    for (uint32_t &word : words)
        for (int shift = 0; shift < 32; shift += format.bits)
            word |= draw_element(draws, format, spread) << shift;
    return words;
}

__device__ inline uint32_t shared_address(const void *place)
{
    return uint32_t(__cvta_generic_to_shared(place));
}

#endif
