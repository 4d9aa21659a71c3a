// Self-checking programs: `expect` counts what is wrong, and main returns `verdict()`.
#ifndef TESTS_EMULATE_PROGRAMS_EXPECT_CUH
#define TESTS_EMULATE_PROGRAMS_EXPECT_CUH

#include <cstdio>

inline int checks, failures;

inline void expect(const char *what, bool holds)
{
    checks++;
    if (!holds) {
        printf("wrong: %s\n", what);
        failures++;
    }
}

// Waits for the device, then compares values[i] with wanted(i).
template <typename T, typename Wanted> void expect_each(const char *what, const T *values, int count, Wanted wanted)
{
    bool holds = cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess;
    for (int i = 0; holds && i < count; i++)
        if (!(holds = values[i] == T(wanted(i))))
            printf("item %d is %g, not %g\n", i, double(values[i]), double(wanted(i)));
    expect(what, holds);
}

template <typename T> T *managed_zeros(int count)
{
    T *values = nullptr;
    cudaMallocManaged(&values, count * sizeof(T));
    cudaMemset(values, 0, count * sizeof(T));
    cudaDeviceSynchronize();
    return values;
}

inline int verdict()
{
    printf("%d of %d checks failed\n", failures, checks);
    return failures != 0;
}

#endif
