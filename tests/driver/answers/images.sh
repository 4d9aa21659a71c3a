#!/bin/bash
# Compiles kernels.cu into the files that main.cu loads, in the current folder.
set -euo pipefail
source=$(dirname "$0")/kernels.cu
nvcc -arch=compute_80 -ptx "$source" -o kernels.ptx
nvcc -arch=sm_90 -cubin kernels.ptx -o kernels.cubin
nvcc -arch=sm_80 -cubin kernels.ptx -o older.cubin
nvcc -arch=sm_90 -fatbin kernels.ptx -o kernels.fatbin
nvcc -arch=compute_80 -rdc=true -ptx -DCALLER "$source" -o caller.ptx
nvcc -arch=sm_90 -rdc=true -cubin -DCALLEE "$source" -o callee.cubin
