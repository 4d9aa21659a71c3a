#!/usr/bin/env bash
# bench.sh: times the simulator on a fixed mix of bundled traces, and on one imported trace under WARPCLOCK_DATA.
# Then it times a small trace, a sweep and whole programs, unless MIX_ONLY is set.
# With ACCELSIM set to a command that takes a kernelslist.g, it times that on the same traces.
set -euo pipefail
export LC_ALL=C
repository=$(cd "$(dirname "$0")/../.." && pwd)
warpclock=${WARPCLOCK:-$repository/build/warpclock}
corpus=${CORPUS:-$repository/traces/corpus}
cores=$(nproc)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mix=(
    "streaming plain/vector_add_120mb"
    "stencil plain/jacobi_2d_fp64_2560"
    "sparse plain/spmv_ell_laplacian"
    "gather plain/gather_from_4mb"
    "atomics plain/atomic_float_coalesced"
    "shared-memory plain/sort_bitonic_blocks"
    "fp32-gemm plain/gemm_blocked_8x8_2048"
    "tensor-gemm library/gemm_bf16_4096x4096x4096"
    "attention library/attention_flash_causal_2048x128"
)
imported=${WARPCLOCK_DATA:-}/accelsim-traces/bfs-sm80/kernelslist.g

# Prints the wall and CPU seconds and the peak KiB of a command, whose output goes to $work/output.
timed() {
    local TIMEFORMAT='%3R %3U %3S' wall user system
    { time command time -f %M -o "$work/memory" "$@" >"$work/output" 2>"$work/errors"; } 2>"$work/seconds" ||
        { echo "'$*' failed: $(tail -n 3 "$work/errors")" >&2 && exit 1; }
    read -r wall user system <"$work/seconds"
    echo "$wall $(awk "BEGIN { print $user + $system }") $(<"$work/memory")"
}

best_of_three() {
    for _ in 1 2 3; do timed "$@"; done | sort -n | sed -n 1p
}

peer_seconds() {
    [[ -n ${ACCELSIM:-} ]] || { echo 0 && return; }
    rm -rf "$work/export"
    "$warpclock" export "$1" -o "$work/export" >&2
    timed bash -c "$ACCELSIM \"\$1\"" peer "$work/export/kernelslist.g" | cut -d' ' -f2
}

# sum_of KEY: over the kernels of the last JSON.
sum_of() {
    jq "[.results[0].kernels[].$1] | add" "$work/output"
}

# gpu_us SUITE/CASE: as measured on the H100.
gpu_us() {
    awk -F, -v name="${1#*/}" '$1 == name && $2 == "warm" { sum += $7 } END { print sum + 0 }' \
        "$repository/validate/measurements/h100-sxm/${1%/*}.times.csv"
}

# measure NAME TRACE GPU_US
measure() {
    local simulate=("$warpclock" sim "$2" --arch h100-sxm --json) alone together peer
    alone=$(best_of_three "${simulate[@]}" --threads 1)
    together=$(best_of_three "${simulate[@]}" --threads "$cores")
    echo -n "$1 $(sum_of warp_instructions) $3 $alone $together "
    peer=$(peer_seconds "$2")
    echo "$peer"
}

shopt -s inherit_errexit
{
    for entry in "${mix[@]}"; do
        measure "${entry% *}" "$corpus/${entry#* }.wct" "$(gpu_us "${entry#* }")"
    done
    if [[ -f $imported ]]; then
        "$warpclock" import "$imported" -o "$work/imported.wct" >/dev/null 2>&1
        measure imported "$work/imported.wct" 0
    else
        echo "skipped the imported trace: there is no accelsim-traces/bfs-sm80 under WARPCLOCK_DATA" >&2
    fi
} | awk -v cores="$cores" -f "$repository/validate/scripts/bench.awk"

# report LABEL WALL_SECONDS CPU_SECONDS KIB
report() {
    printf '%-58s %8.3f s %5d MB\n' "$1" "$2" $(($4 * 1024 / 1000000))
}

# wall LABEL TIMER COMMAND ARGUMENT...
wall() {
    local figures
    read -ra figures <<<"$("$2" "$warpclock" "${@:3}" --arch h100-sxm --json)"
    report "$1" "${figures[@]}"
}

[[ -z ${MIX_ONLY:-} ]] || exit 0
echo -e "\nWall time on $cores cores:"
wall "a small trace" best_of_three sim "$corpus/plain/list_walk_in_l1.wct"
wall "reading 16 MB, on one thread" best_of_three sim "$corpus/plain/read_16mb.wct" --threads 1
wall "reading ten times that" best_of_three sim "$corpus/plain/read_160mb.wct" --threads 1
wall "100 points of a sweep of 5.6 million instructions" timed sweep "$corpus/plain/sort_bitonic_blocks.wct" \
    --vary l2.size=5MiB..50MiB:10 --vary dram.bandwidth=1TB/s..4TB/s:10
for step in "$corpus"/steps/*.wct; do
    wall "$(basename "$step" .wct)" timed sim "$step"
    exact_us=$(sum_of time_us)
    wall "    with --fast" timed sim "$step" --fast
    awk "BEGIN { printf \"    which differs by %+.1f%%\\n\", 100 * ($(sum_of time_us) / $exact_us - 1) }"
done
