#!/usr/bin/env bash
# against-h100.sh PROGRAM CAPTURED [CASE]...: emulates plain validation cases, and compares each with the H100: its
# result, its instruction count, and the time predicted from CAPTURED/CASE.wct where that trace exists.
set -euo pipefail
export LC_ALL=C
here=$(cd "$(dirname "$0")" && pwd)
warpclock=${WARPCLOCK:-$here/../../build/warpclock}
program=$1 captured=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Approximate instructions change the last bits, and so does the order of floating-point atomics.
compare_result() {
    awk -v name="$1" 'NR == FNR { if ($1 == name) { hash = $2; magnitude = $3 }; next }
        $1 == "hash" { print $2 == hash ? "same" : ($4 - magnitude) ^ 2 <= (1e-4 * magnitude) ^ 2 ? "close" : "WRONG" }' \
        "$here/plain.h100.txt" "$work/output"
}

counted_instructions() {
    awk -F, -v name="$1" '$1 == name && !seen[$3]++ { sum += $5 } END { printf "%d\n", sum }' \
        "$here/../../validate/measurements/h100-sxm/plain.counters.csv"
}

# predict TRACE: warp instructions and microseconds.
predict() {
    "$warpclock" sim "$1" --arch h100-sxm --cache warm --json |
        jq -r '.results[0].kernels | "\(map(.warp_instructions) | add) \(map(.time_us) | add)"'
}

names=("$@")
(($#)) || mapfile -t names < <(cut -d' ' -f1 "$here/plain.h100.txt")
for name in "${names[@]}"; do
    "$warpclock" emulate "$program" --arch h100-sxm --profile-from-start off -o "$work/t.wct" -- once "$name" \
        >"$work/output" 2>&1 || { cat "$work/output" >&2 && exit 1; }
    reference="0 0"
    [[ ! -f $captured/$name.wct ]] || reference=$(predict "$captured/$name.wct")
    echo "$name $(compare_result "$name") $(counted_instructions "$name") $(predict "$work/t.wct") $reference"
done | awk '
    BEGIN { printf "%-32s %-6s %12s %12s %12s %8s\n", "case", "result", "emulated", "counted", "captured", "time" }
    {
        gap = $7 ? 100 * ($5 / $7 - 1) : 0
        printf "%-32s %-6s %12d %12d %12s %8s\n", $1, $2, $4, $3, $7 ? $6 : "-", $7 ? sprintf("%+.2f%%", gap) : "-"
        results[$2]++; as_counted += $4 == $3; traces += $7 > 0; as_captured += $4 == $6; near += $7 && gap ^ 2 <= 4
    }
    END {
        printf "%d cases: %d results the same, %d close; %d with the counted instructions\n",
               NR, results["same"], results["close"], as_counted
        printf "%d captured: %d with the same instructions, %d predicted within 2%%\n", traces, as_captured, near
        exit results["same"] + results["close"] < NR
    }'
