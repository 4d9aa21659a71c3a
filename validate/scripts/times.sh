#!/usr/bin/env bash
# times.sh SUITE FOLDER [CASE]...: times a suite on the GPU at hand, into FOLDER/SUITE.times.csv and SUITE.setup.txt.
# shellcheck source=validate/scripts/suite.sh
source "$(dirname "$0")/suite.sh" "$@"

# What was timed before a failure is kept.
status=0
"$warpclock" measure --profile-from-start off --csv -- "${program[@]}" time "${chosen[@]}" \
    >"$work/launches.csv" 2>"$work/log" || status=1
[[ -s $work/launches.csv ]]
awk -f "$scripts/medians.awk" "$work/log" "$work/launches.csv" >"$work/times.csv" || status=1
mv "$work/times.csv" "$folder/$suite.times.csv"
{
    echo "gpu: $(nvidia-smi --query-gpu=name,memory.total,power.limit,clocks.max.sm --format=csv,noheader)"
    echo "driver: $(nvidia-smi --query-gpu=driver_version --format=csv,noheader)"
    sed -n 's/^built with /software: /p' "$work/log"
    echo "date: $(date -u +%F)"
    echo "method: docs/validation.md"
} >"$folder/$suite.setup.txt"
exit $status
