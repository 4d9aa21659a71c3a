#!/usr/bin/env bash
# bench.sh PROGRAM: times the emulator, which uses one core, on a mix of plain validation cases. The CPU time is the
# whole command's: nvdisasm, the host's code and writing the trace are all in it.
set -euo pipefail
export LC_ALL=C
warpclock=${WARPCLOCK:-$(dirname "$0")/../../build/warpclock}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
TIMEFORMAT='%3U %3S'

for name in gemm_tiled_512 gemm_blocked_8x8_2048 jacobi_2d_fp64_2560 mandelbrot_640 n_body_4096 integer_hash \
    sort_bitonic_blocks layer_norm_block_per_row; do
    seconds=$({ time "$warpclock" emulate "$1" --arch h100-sxm -o "$work/t.wct" -- once $name >"$work/log" 2>&1; } 2>&1) ||
        { cat "$work/log" >&2 && exit 1; }
    echo "$name $("$warpclock" info --json "$work/t.wct" | jq .warp_instructions) $seconds"
done | awk '
    function row(name, count, seconds) { printf "%-26s %17d %8.2f %12.1f\n", name, count, seconds, count / seconds / 1e6 }
    BEGIN { printf "\n%-26s %17s %8s %12s\n", "emulated", "warp instructions", "CPU s", "millions a s" }
    { row($1, $2, $3 + $4); count += $2; seconds += $3 + $4 }
    END { if (seconds) row("all", count, seconds) }'
