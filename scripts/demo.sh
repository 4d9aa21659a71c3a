#!/bin/bash
# Usage: demo.sh BUILD_FOLDER
# Simulates bundled traces of real kernels, and shows the main commands on the way.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1
traces=traces/corpus/plain

# show HEADING ARGUMENT...
show() {
    printf '\n== %s\n$ %s' "$1" "$build/warpclock"
    shift
    printf ' %s' "${@@Q}" | sed -E "s/'([^' |^]*)'/\1/g"
    printf '\n\n'
    "$build/warpclock" "$@"
}

show "Why does this transpose take so long?" \
    sim $traces/transpose_conflicts_2048.wct --arch h100 --lines --html "$build/demo.html"
show "A matrix product on five generations" sim $traces/gemm_tiled_512.wct --arch k40,p100,v100,a100,h100
show "What if the memory were slower?" \
    sweep $traces/transpose_padded_1024.wct --arch h100 --vary dram.bandwidth=500GB/s..4TB/s:4log
show "Predicted beside measured, on an H100" validate --arch h100 --case \
    '^(gemm_tiled_512|jacobi_2d_1400|reduce_sequential_tree|transpose_conflicts_2048|transpose_naive_1536|vector_add_120mb):'
printf "\nOpen %s for the first kernel in pictures. 'make validate' runs every bundled trace.\n" "$build/demo.html"
