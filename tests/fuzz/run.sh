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

# Whole files, every key with a few others, and every key at both ends of its range.
seed_config() {
    cp "$repository"/archs/{h200,l4,gt630}.cfg .
    awk '/^ *[a-z0-9_]* = {$/ { groups[depth + 1] = groups[depth] $1 "."; depth++; next }
         /^ *};$/ { depth--; next }
         depth && / = / { file = "keys-" int(count / 4); if (count++ % 4 == 0) print "base = \"h100\";" >file
                          sub(/^ */, ""); print groups[depth] $0 >file }' "$repository/tests/archs/version-1.cfg"
    sed -En 's/ (cycles or ns|each) \|/ |/; s/^\| .([a-z0-9_.]+). \| ([^|]+) to ([^|]+) \|.*\|$/\1 = "\2";\n\1 = "\3";/p' \
        "$repository/docs/parameters.md" | sed 's/^/base = "h100"; /' | split -l 1 -a 3
}

seed_shapes() {
    local op
    printf '%s\n' op,m,n,k,batch,dtype,layout,epilogue,timing 'gemm,64,"4,096",256,2,fp16,nt,bias,graph' >product
    for op in conv conv_{dgrad,wgrad,backward}; do
        printf '%s\r\n' 'op;batch;channels;height;filters;filter;pad;stride;dilation;groups;layout;dtype' \
            "$op;2;8;14;16;3;1;1;1;1;nhwc;fp16" >"$op"
    done
    for op in attention{,_backward}; do
        printf '%s\n' 'op|heads|kv_heads|head_dim|seq_q|seq_kv|causal|dtype' "$op|4|2|64|128|256|1|bf16" >"$op"
    done
    for op in {softmax,layernorm,batchnorm}{,_backward} rmsnorm reduce elementwise embedding transpose; do
        printf '%s\n' Title op,rows,cols,vector,outer,function,read_bytes,block_elements,gpu,time_us \
            "$op,8,64,1,1,gelu,64,32,h100,1.5" >"$op"
    done
}

# One call of each operator that three real steps make, five to a file.
seed_profile() {
    gzip -dc "$repository"/validate/model/data/steps/{plain_gpt_training_autocast,{encoder,mobilenet_v2}_training_fp32}.json.gz |
        jq -cs '[.[].traceEvents[]] | unique_by(.name) | sort_by(.ts) | range(0; length; 5) as $first |
            {traceEvents: .[$first:$first + 5]}' | split -l 1
    echo '{"deviceProperties": [{"name": "H100"}], "traceEvents": [{"cat": "kernel", "dur": 2, "args": {"External id": 1}},
        {"cat": "cpu_op", "name": "aten::mm", "ts": 0, "dur": 5, "args": {"External id": 1, "Input Dims": [[4, 8], [8, 4]],
         "Input type": ["float", "float"]}}]}' >gpu
    grep -Eoh '(name = |[A-Z{]\(?)"[a-z_0-9]+"' "$repository"/model/aten/*_rules.c | sed 's/[^"]*"/"aten::/' >../../profile.dict
}

seed_cubin() {
    nvcc -cubin -lineinfo -arch=sm_90 -x cu - -o small.cubin <<<'__constant__ float c; __device__ int d;
        __global__ void k(float *x, int n) { __shared__ float s[32]; s[threadIdx.x] = x[d]; __syncthreads(); x[n] = s[n] * c; }'
}

seed_listing() {
    seed_cubin && nvdisasm -c small.cubin | grep '^ */\*[0-9a-f]*\*/' | tr -s ' ' | split -l 8 && rm small.cubin
    printf '/*0000*/ %s ;\n' 'HGMMA.64x64x16.F32 R24, gdesc[UR4].tnspB, R24, !UPT, gsb0' 'P2R R0, PR, RZ, 0x7f' \
        '@!UP0 UTMALDG.2D [UR8], [UR4], desc[UR6]' 'DEPBAR.LE SB0, 0x1, {2,1}' 'TEX.LL RZ, R0, R2, R3, 2D, 0x1' \
        'HMMA.16816.F32 R4, R8.reuse, R12, R4' 'F2F.F64.F32 R2, -|c[0x3][R2+0x4]|' 'FMUL R1, R2.H0_H0, 1.5e-10' \
        'LDGSTS.E.128 [R2.X4+UR5+0x10], desc[UR4][R6.64]' 'SYNCS.EXCH.64 URZ, [UR4], UR6' | split -l 1 - one-
}

mkdir -p findings
for target; do
    mkdir -p "corpus/$target"
    (cd "corpus/$target" && "seed_$target") || echo "$target starts without seeds"
    echo "Fuzzing $target for $seconds s"
    dictionary=()
    [[ ! -f $target.dict ]] || dictionary=("-dict=$target.dict")
    "./fuzz-$target" "corpus/$target" "${dictionary[@]}" -max_total_time="$seconds" -timeout=20 -rss_limit_mb=1500 -max_len=16384 \
        -artifact_prefix="findings/$target-" -print_final_stats=1 &>"$target.log" || failed=1
    grep -E '^(Done|SUMMARY|artifact_prefix)' "$target.log"
done
exit "${failed:-0}"
