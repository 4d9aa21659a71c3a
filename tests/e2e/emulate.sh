#!/bin/bash
# What emulate takes, and sim from source.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
TEXTBOOK=$REPOSITORY/tests/runtime/programs/textbook.cu

# The card's properties come from its data sheet, and events add a gap on each side of a queued kernel.
succeeds warpclock sim "$TEXTBOOK" --arch t4,k40 --set launch.gap=1us --json
contains stderr 'T4.*: 7\.5, 40 SMs, [0-9]+ MHz, 256 bits, peak 320 GB/s'
contains stderr 'K40.*: 3\.5, 15 SMs, [0-9]+ MHz, 384 bits, peak 288 GB/s'
contains stderr 'k40 is sm_35.*sm_75'
read -r time_us _ bandwidth _ < <(grep ' us, ' stderr)
json_holds "((.results[0].kernels[0].time_us + 2) / $time_us - 1 | fabs) < 0.001 and $bandwidth > 200 and $bandwidth < 400"

# Several sources, flags in both forms, odd names, the program's arguments and its standard input.
mkdir 'my headers'
echo '#define OFFSET 100' >'my headers/offset.h'
# shellcheck disable=SC2016 # nothing may expand this name
cat >'main $(touch run), 1.cu' <<'END'
#include <cstdio>
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <offset.h>
__device__ int twice(int);
__global__ void first() {}
__global__ void second(int value) { printf("%d %d\n", twice(value) + OFFSET + EXTRA + MORE, __CUDA_ARCH_LIST__); }
int main(int, char **argv)
{
    int value = 0;
    first<<<1, 1>>>();
    printf("%s\n", scanf("%d", &value) == 1 ? argv[1] : "no input");
    cudaProfilerStart();
    nvtxRangePushA("marked");
    second<<<1, 1>>>(value);
    cudaProfilerStop();
    first<<<1, 1>>>();
}
END
echo '__device__ int twice(int x) { return 2 * x; }' >twice.cu
echo 7 >input
flags=(-rdc=true -I 'my headers' -DEXTRA=3 -O2 --nvcc "-DMORE='10 * 2' -std=c++17")
succeeds warpclock sim main*.cu twice.cu "${flags[@]}" --arch rtx3090,orin-agx --profile-from-start off --json -- 'an argument' <input
[[ ! -e run ]] || fail "a file's name reached a shell"
contains stderr '^137 860$'
contains stderr '^137 870$'
contains stderr '^an argument$'
json_holds '[.results[].kernels[] | [.name, .range]] | length == 2 and all(.[0] | test("second")) and all(.[1] == "marked")'
succeeds warpclock sim main*.cu twice.cu "${flags[@]}" --arch rtx3090,a40 -- 'an argument' < <(echo 7)
contains stderr 'only the first .* piped input'

# A binary's PTX is compiled for the card, as the driver would. With only another card's code, that runs.
echo '__global__ void k(int *p) { *p = 1; } int main() { int *p; cudaMalloc(&p, 4); k<<<1, 1>>>(p); }' >tiny.cu
nvcc -c -arch=sm_75 --compress-mode size tiny.cu
nvcc -cudart shared tiny.o -o portable
nvcc tiny.o -o static
nvcc -cudart shared -gencode arch=compute_80,code=sm_80 --compress-mode speed tiny.cu -o ampere
for arch in t4 l40s; do
    succeeds warpclock emulate portable --arch $arch -o t.wct
    lacks stderr 'no code for'
done
succeeds warpclock emulate ./ampere --arch h100 -o t.wct
contains stderr 'no code for sm_90, so its sm_80 code runs'

refuses 1 'static CUDA runtime.*-cudart shared' warpclock emulate static --arch t4 -o t.wct
refuses 1 'never called the CUDA runtime' warpclock emulate "$(type -P true)" --arch t4 -o t.wct
refuses 1 'no kernel matches' warpclock emulate portable --arch t4 -o t.wct --kernel other
refuses 1 'cannot read missing.cu' warpclock emulate missing.cu --arch t4 -o t.wct
refuses 1 'cannot read 1024.*after --' warpclock emulate tiny.cu 1024 --arch t4 -o t.wct
refuses 1 'would overwrite tiny.cu' warpclock emulate tiny.cu --arch t4 -o ./tiny.cu
refuses 1 'cannot write' warpclock emulate tiny.cu --arch t4 -o nowhere/t.wct
refuses 2 'one GPU' warpclock emulate tiny.cu --arch t4,l4 -o t.wct
refuses 2 'max-instructions' warpclock sim tiny.cu --arch t4 --max-instructions many
refuses 2 'not CUDA source' warpclock sim t.wct --arch t4 -DN=4
