#!/usr/bin/env bash
# counters.sh SUITE FOLDER [CASE]...: reads a suite's counters with Nsight Compute into FOLDER/SUITE.counters.csv.
# Replaying single kernels would disturb the caches, so the whole program runs once per pass. PyTorch starts slowly,
# so its suites get only the counters that fit in one pass; ONE_PASS=1 does that for any suite.
# shellcheck source=validate/scripts/suite.sh
source "$(dirname "$0")/suite.sh" "$@"

if [[ ${program[0]} == python3 || -n ${ONE_PASS:-} ]]; then
    counters=$(grep -v '^#' "$scripts/one-pass-counters.txt")
else
    counters=$(grep -o '"[a-z0-9]*__[^"]*"' "$repository/common/counters.c" | tr -d '"')
fi
counters=gpu__time_duration.sum,$(paste -sd, <<<"$counters")

ncu --clock-control none --cache-control none --replay-mode application --app-replay-mode strict \
    --profile-from-start off --nvtx --metrics "$counters" --csv --page raw --print-units base \
    --log-file "$work/ncu.csv" "${program[@]}" count "${chosen[@]}" >"$work/log" 2>&1
awk -v counters="$counters" -f "$scripts/counters.awk" "$work/ncu.csv" >"$work/counters.csv"
mv "$work/counters.csv" "$folder/$suite.counters.csv"
