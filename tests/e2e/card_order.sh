#!/bin/bash
# An older card with a lower clock does not beat the H100 through a value that nobody measured on it.
source "$(dirname "$0")/../support/e2e.sh"
plain=$REPOSITORY/traces/corpus/plain

for trace in histogram_global_256_bins atomic_float_one_address atomic_max_per_warp orbit_one_warp; do
    succeeds warpclock sim "$plain/$trace.wct" --arch h100,a100,t4,v100,p4,k40 --json
    json_holds '[.results[].time_us] | .[0] == min'
done

# Pageable copies are the host's work, so a card has no rate of its own above the one that was measured.
succeeds warpclock archs all --json
json_holds '[.archs[].parameters["host.pageable_bandwidth"].value | split(" ")[0] | tonumber] | max == 8'
