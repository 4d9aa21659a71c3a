#!/usr/bin/env bash
# measure.sh CARD MEASUREMENTS TRACES SUITE...: times, captures and counts suites on the GPU at hand, which is a CARD.
# A step that fails does not stop the others; many machines allow no counters.
set -uo pipefail
scripts=$(dirname "$0")

if [[ $# -lt 4 || -z $1 ]]; then
    echo "name the GPU at hand as 'warpclock archs' does: make measurements CARD=h100-sxm [SUITES=plain]" >&2
    exit 2
fi

status=0
for suite in "${@:4}"; do
    "$scripts/times.sh" "$suite" "$2/$1" || status=1
    "$scripts/traces.sh" "$suite" "$3" || status=1
    "$scripts/counters.sh" "$suite" "$2/$1" || status=1
done
exit $status
