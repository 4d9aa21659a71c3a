// One mistake for each argument. A comment marks the line that the message must name.
#include "expect.cuh"

#include <cassert>
#include <chrono>
#include <cstring>
#include <sys/wait.h>
#include <unistd.h>

__global__ void beyond(int *values)
{
    values[threadIdx.x] = 1; // beyond
}

__global__ void misaligned(int *values)
{
    *(int *)((char *)values + 2 * threadIdx.x) = 1; // misaligned
}

__global__ void stuck(int *)
{
    if (threadIdx.x < 32)
        asm volatile("bar.sync 1, 64;"); // stuck
    else
        asm volatile("bar.sync 2, 64;"); // stuck
}

__global__ void endless(int *values)
{
    for (volatile int *value = values; *value >= 0;) // endless
        *value = (*value + 1) % 7;                   // endless
}

__global__ void asserting(int *values)
{
    assert(threadIdx.x != 40); // asserting
}

__global__ void timing(int *values) { *values = clock(); }

int main(int, char **argv)
{
    int *values = zeros<int>(60);
    auto is = [=](const char *name) { return strcmp(argv[1], name) == 0; };
    puts("before");
    if (is("after-one"))
        append<<<1, 1>>>(values, 1);
    if (is("beyond") || is("after-one"))
        beyond<<<1, 64>>>(values);
    if (is("misaligned"))
        misaligned<<<1, 2>>>(values);
    if (is("stuck"))
        stuck<<<1, 64>>>(values);
    if (is("endless"))
        endless<<<1, 1>>>(values);
    if (is("asserting"))
        asserting<<<1, 64>>>(values);
    if (is("unchecked"))
        beyond<<<1, 2048>>>(values);
    if (is("host-pointer"))
        return *values;
    if (is("host-free"))
        free(values);
    if (is("clocks"))
        timing<<<1, 1>>>(values), timing<<<1, 1>>>(values), std::chrono::steady_clock::now();
    if (is("texture"))
        return cudaCreateTextureObject(nullptr, nullptr, nullptr, nullptr);
    if (is("second-process") && fork() == 0)
        execl("/proc/self/exe", "faults", "none", nullptr);
    if (is("forked") && fork() == 0)
        return printf("the child got %s\n", cudaGetErrorName(cudaFree(values))) < 0;
    if (is("second-process") || is("forked"))
        wait(nullptr);
    if (is("abort"))
        abort();
    return is("status") ? 3 : 0;
}
