#!/usr/bin/env bash
# bench.sh PROGRAM: times the emulator on one core, on groups of plain validation cases. The CPU time is the whole
# command's, from an empty cache: nvdisasm, the host's code and writing the trace are all in it.
set -euo pipefail
export LC_ALL=C
warpclock=${WARPCLOCK:-$(dirname "$0")/../../build/warpclock}
program=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# timed CASE [OPTION]...: prints its times as TIMEFORMAT says.
timed() {
    { time XDG_CACHE_HOME=$work "$warpclock" emulate "$program" --arch h100-sxm "${@:2}" -o "$work/t.wct" -- once "$1" \
        >"$work/log" 2>&1; } 2>&1 || { cat "$work/log" >&2 && exit 1; }
}

# group TITLE CASE...: if DEPTH is set, each case ends with the size of a square product, whose sums are that long.
group() {
    local name seconds TIMEFORMAT='%3U %3S'
    for name in "${@:2}"; do
        rm -rf "$work/warpclock"
        seconds=$(timed "$name" --threads 1)
        echo "$name $("$warpclock" info --json "$work/t.wct" | jq .warp_instructions) $seconds ${DEPTH:+$((${name##*_} ** 2 * DEPTH))}"
    done | awk -v title="$1" '
        function row(name, count, seconds, products) {
            printf "%-26s %17d %8.2f %12.1f", name, count, seconds, count / seconds / 1e6
            print products ? sprintf("   %.1f billion multiply-adds a s", products / seconds / 1e9) : ""
        }
        BEGIN { printf "\n%-26s %17s %8s %12s\n", title, "warp instructions", "CPU s", "millions a s" }
        { row($1, $2, $3 + $4, $5); count += $2; seconds += $3 + $4; products += $5 }
        END { if (NR > 1) row("all", count, seconds, products) }'
}

group emulated gemm_tiled_512 gemm_blocked_8x8_2048 jacobi_2d_fp64_2560 mandelbrot_640 n_body_4096 integer_hash \
    sort_bitonic_blocks layer_norm_block_per_row
group FP16 logistic_map_fp16
group streaming copy_256mb vector_add_120mb read_160mb
DEPTH=1024 group "tensor cores" wmma_shared_1024 wmma_cp_async_2048

TIMEFORMAT=%1R
printf '\ngemm_blocked_8x8_2048 takes %s s on one core, and %s s on %d\n' \
    "$(timed gemm_blocked_8x8_2048 --threads 1)" "$(timed gemm_blocked_8x8_2048)" "$(nproc)"
