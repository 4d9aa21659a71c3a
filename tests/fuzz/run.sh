#!/bin/bash
# shellcheck disable=SC2317 # the seed functions are called by name
# Usage: run.sh FOLDER SECONDS TARGET...
# Makes seeds for the fuzzers that were built in FOLDER, and runs each. What they learn stays in FOLDER/corpus.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../.." && pwd)
cd "$1"
seconds=$2
shift 2
# shellcheck source=../support/traces.sh
source "$repository/tests/support/traces.sh"

# Each fills the current folder, and fails if it lacks a tool.
seed_trace() {
    FUZZ_SEEDS=$PWD ../../seed-maker tests/sim/ >/dev/null || true
}

seed_accelsim() {
    copy_kernel k 2 4 >raw
    printf 'MemcpyHtoD,0x100,64\nkernel-1.traceg\n' >list
    {
        copy_kernel k 1 4 | sed '/^[0-9]/d; s/version = 4/version = 6/; /lineinfo/d'
        printf '%s\n' '#BEGIN_TB' 'thread block = 0,0,0' 'warp = 0' 'insts = 8' '0000 0000000b 1 R4 LD.E 1 R2 4 2 0x10 4 -2 0' \
            '0010 00000001 0 LDGSTS.E.128 2 R8 R2 16 0 0x80 0 0 NoVal' '0020 ffffffff 0 DEPBAR.LE 0 0 1' \
            '0030 ffffffff 1 R24 HGMMA.64x64x16.F32 1 UR4 1 0 0 0' '0040 00000001 0 UTMALDG.2D 0 128 0x4 0 256 0 4 0x70 1' \
            '0050 ffffffff 0 BAR.SYNC 0 0 0' '0060 00000003 0 ATOMS.ADD 2 R2 R3 4 1 0x0 4' '0070 ffffffff 0 EXIT 0 0' '#END_TB'
    } >grouped
}

seed_config() {
    cp "$repository"/archs/{h200,l4,gt630,hopper}.cfg .
}

seed_shapes() {
    printf '%s\n' op,m,n,k,dtype,layout gemm,64,128,256,fp16,nt >product
    printf '%s\r\n' 'op;batch;channels;height;filters;filter;pad;rows;cols;heads;head_dim;seq;causal' \
        'conv;2;8;14;16;3;1' 'softmax;;;;;;;8;64' 'attention;1;;;;;;;;4;64;128;1' >others
}

seed_profile() {
    jq -n '[["addmm", [[8], [4, 16], [16, 8], [], []]], ["relu", [[4, 8]]], ["_softmax", [[4, 8], [], []]],
            ["convolution", [[1, 3, 8, 8], [4, 3, 3, 3], [], [], [], [], [], [], []]], ["bmm", [[2, 4, 8], [2, 8, 4]]]] |
        {traceEvents: to_entries | map({ph: "X", cat: "cpu_op", name: ("aten::" + .value[0]), pid: 1, tid: 1,
            ts: (10 * .key), dur: 5, args: {"Input Dims": .value[1], "Input type": (.value[1] | map("float")),
            "Concrete Inputs": (.value[1] | map("[1, 1]"))}})}' -c >small
}

seed_cubin() {
    nvcc -cubin -lineinfo -arch=sm_90 -x cu - -o small.cubin <<<'__constant__ float c; __device__ int d;
        __global__ void k(float *x, int n) { __shared__ float s[32]; s[threadIdx.x] = x[d]; __syncthreads(); x[n] = s[n] * c; }'
}

seed_listing() {
    seed_cubin && nvdisasm -c small.cubin | grep '^ */\*[0-9a-f]*\*/' | tr -s ' ' >small && rm small.cubin
}

mkdir -p findings
for target; do
    mkdir -p "corpus/$target"
    (cd "corpus/$target" && "seed_$target") || echo "$target starts without seeds"
    echo "Fuzzing $target for $seconds s"
    "./fuzz-$target" "corpus/$target" -max_total_time="$seconds" -timeout=20 -rss_limit_mb=1500 -max_len=16384 \
        -artifact_prefix="findings/$target-" -print_final_stats=1 &>"$target.log" || failed=1
    grep -E '^(Done|SUMMARY|artifact_prefix)' "$target.log"
done
exit "${failed:-0}"
