#!/bin/bash
# Third-party Accel-Sim traces import with their authors' counts, and keep them through an export.
source "$(dirname "$0")/../support/e2e.sh"
needs_data accelsim-traces/expected.csv

counts_are() {
    succeeds warpclock info "$1" --verify --json
    json_holds "[.kernels[].warp_instructions] | length == $2 and add == $3"
}

while IFS=, read -r name list kernels instructions _; do
    succeeds warpclock import "$WARPCLOCK_DATA/accelsim-traces/$name/$list" -o t.wct
    lacks stderr 'unknown fields'
    counts_are t.wct "$kernels" "$instructions"
    succeeds warpclock export t.wct -o "$name"
    grep -q 'given an EXIT' stderr && continue
    succeeds warpclock import "$name" -o again.wct
    counts_are again.wct "$kernels" "$instructions"
done < <(tail -n +2 "$WARPCLOCK_DATA/accelsim-traces/expected.csv")
