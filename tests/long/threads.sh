#!/bin/bash
# Real kernels give the same bytes on any number of threads: plain ones, clusters with TMA, --fast, GPUs and sweeps.
source "$(dirname "$0")/../support/e2e.sh"
corpus=$REPOSITORY/traces/corpus

same_on_threads() {
    succeeds warpclock "$@" --json --threads 1
    mv stdout alone.json
    succeeds warpclock "$@" --json --threads 4
    cmp stdout alone.json || fail "threads change the result of '$*'"
}

same_on_threads sim "$corpus/plain/atomic_float_coalesced.wct" --arch h100
same_on_threads sim "$corpus/plain/spmv_csr_thread_per_row.wct" --arch h100
same_on_threads sim "$corpus/steps/gpt2_decoding_1x512.wct" --arch h100 --fast
json_holds '.results[0].kernels | any(.method == "sampled")'
same_on_threads sim "$corpus/plain/transpose_padded_1024.wct" --arch t4,a100,h100
same_on_threads sweep "$corpus/plain/transpose_padded_1024.wct" --arch h100 --vary l2.size=4MiB,16MiB,50MiB
