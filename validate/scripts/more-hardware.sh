#!/usr/bin/env bash
# more-hardware.sh TRACE...: gives each trace's GPU more SMs, cache, bandwidth or clock, one at a time. It fails if
# that slows a trace beyond noise and the result names no mechanism. Each line of output is one comparison.
# CHANGES replaces the list of changes, and OPTIONS adds options such as --model.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../.." && pwd)
export WARPCLOCK=${WARPCLOCK:-$repository/build/warpclock}
export OPTIONS=${OPTIONS:-}
replay_changes=l2.link_bandwidth=2x
[[ $OPTIONS != *--model* ]] || replay_changes=
export CHANGES=${CHANGES:-sm.count=1.02x sm.count=1.1x sm.count=1.5x sm.count=2x l1.size=2x l2.size=2x
    l2.bandwidth=2x $replay_changes dram.bandwidth=2x sm.clock=1.25x}

# predict TRACE KEY=VALUE: prints the time, and 1 if a note says why more can be slower. The public traces are named
# after their GPUs.
predict() {
    local gpu=h100
    [[ $1 != */public/* ]] || gpu=$(basename "$1" .wct | sed 's/.*\.//')
    # shellcheck disable=SC2086 # OPTIONS holds several words
    "$WARPCLOCK" sweep "$1" --arch "$gpu" --vary "$2" --threads 1 --json $OPTIONS |
        awk -F '[:,]' '/"time_us"/ && !time { time = $2 } /can be slower/ { named = 1 }
                       END { if (!time) exit 1; print time, named + 0 }'
}

# Noise is 3%, or 0.1 us: any change reorders the requests that meet in L2 and DRAM.
check_trace() {
    set -euo pipefail
    local base changed
    base=$(predict "$1" sm.count=1x)
    for change in $CHANGES; do
        changed=$(predict "$1" "$change")
        echo "$(basename "$1" .wct) $change $base $changed" | awk '{
            verdict = $5 <= 1.03 * $3 || $5 <= $3 + 0.1 ? "ok" : $6 ? "explained" : "SLOWER"
            printf "%-9s %-40s %-22s %10.2f us %6.3f\n", verdict, $1, $2, $5, $5 / $3 }'
    done
}
export -f predict check_trace

lines=$(mktemp)
trap 'rm -f "$lines"' EXIT
# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\0' "$@" | xargs -0 -n 1 -P "${JOBS:-$(nproc)}" bash -c 'check_trace "$1"' - | tee "$lines"
awk '{ count[$1]++ }
    END {
        printf "%d comparisons: %d slower with the mechanism named, %d slower without\n", NR, count["explained"],
            count["SLOWER"]
        exit count["SLOWER"] > 0
    }' "$lines"
