#!/usr/bin/env bash
# times.sh SUITE FOLDER: times a suite on the GPU at hand, and writes FOLDER/SUITE.times.csv and FOLDER/SUITE.setup.txt.
# shellcheck source=validate/scripts/suite.sh
source "$(dirname "$0")/suite.sh" "$@"

"$warpclock" measure --profile-from-start off --csv -- "${program[@]}" time >"$work/launches.csv" 2>"$work/log"
awk -f "$scripts/medians.awk" "$work/log" "$work/launches.csv" >"$work/times.csv"
mv "$work/times.csv" "$folder/$suite.times.csv"
{
    echo "gpu: $(nvidia-smi --query-gpu=name,memory.total,power.limit,clocks.max.sm --format=csv,noheader)"
    echo "driver: $(nvidia-smi --query-gpu=driver_version --format=csv,noheader)"
    sed -n 's/^built with /software: /p' "$work/log"
    echo "date: $(date -u +%F)"
    echo "method: docs/validation.md"
} >"$folder/$suite.setup.txt"
