#!/bin/bash
# Warp instructions equal those that Nsight Compute counts.
# shellcheck source=tests/gpu/support.bash
source "$(dirname "$0")/support.bash"
needs ncu

# counts_alike BUILD SCENARIO...
counts_alike() {
    ncu --clock-control none --metrics smsp__inst_executed.sum --csv --log-file ncu.csv \
        "scenarios-$1" "${@:2}" >/dev/null
    counted=$(awk -F'","' '/smsp__inst_executed.sum/ { gsub(/[",]/, "", $NF); print $NF }' ncu.csv | paste -sd,)
    traces_alike "$@"
    json_holds "[.kernels[].warp_instructions] == [$counted]"
}

counts_alike plain "${exact[@]}" "${hopper[@]}"
counts_alike rdc variables spaces collectives
