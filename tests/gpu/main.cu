// Runs the scenarios that its arguments name.
#include "scenario.cuh"

#include <cstdlib>
#include <dlfcn.h>
#include <map>
#include <numeric>
#include <string>
#include <vector>

static std::map<std::string, void (*)()> &scenarios()
{
    static std::map<std::string, void (*)()> all;
    return all;
}

bool add_scenario(const char *name, void (*run)()) { return scenarios().emplace(name, run).second; }

void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorName(status));
        exit(EXIT_FAILURE);
    }
}

void *driver_function(const char *name) { return dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name); }

unsigned *counting_words(size_t count)
{
    std::vector<unsigned> host(count);
    std::iota(host.begin(), host.end(), 0);
    unsigned *words = nullptr;
    check(cudaMalloc(&words, count * sizeof *words));
    check(cudaMemcpy(words, host.data(), count * sizeof *words, cudaMemcpyHostToDevice));
    check(cudaDeviceSynchronize());
    return words;
}

void print_words(const unsigned *words, size_t count)
{
    std::vector<unsigned> host(count);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    check(cudaMemcpy(host.data(), words, count * sizeof *words, cudaMemcpyDeviceToHost));
    printf("%016zx\n", std::hash<std::string_view>()({reinterpret_cast<char *>(host.data()), count * sizeof *words}));
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        printf("%s\n", argv[i]);
        fflush(stdout);
        scenarios().at(argv[i])();
    }
}
