#!/bin/bash
# Usage: measure.sh LIBRARY...
# Prints measured-h100.csv for the GPU at hand. `make example-measurements` builds the lessons as libraries and runs it.
set -euo pipefail
cd "$(dirname "$0")/.."
BUILD=${BUILD:-build}
repeat=$BUILD/examples/libraries/repeat

echo lesson,name,method,time_us
for library; do
    lesson=$(basename "$library" .so)
    lesson=${lesson/stencil/openacc}
    from_start=on
    ! grep -q -- '--profile-from-start off' "examples/$lesson/README.md" || from_start=off
    # CUPTI slows the host, so the times between events come from a run without it.
    output=$("$repeat" "$library")
    kernels=$("$BUILD/warpclock" measure --csv --profile-from-start "$from_start" -- "$repeat" "$library")
    [[ $lesson != dynamic-parallelism ]] || kernels= # CUPTI does not list launches from the device
    jq -nr --arg lesson "$lesson" --arg output "$output" --arg kernels "$kernels" -L examples/tools \
        'include "medians"; lesson_rows($lesson; $kernels; $output)'
done
"$BUILD/warpclock" measure --csv --profile-from-start off -- python3 examples/pytorch/step.py --steps 5 |
    jq -Rsr -L examples/tools 'include "medians"; step_row'
