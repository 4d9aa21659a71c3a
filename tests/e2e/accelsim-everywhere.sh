#!/bin/bash
# Each third-party Accel-Sim trace runs on every generation, with its authors' count of instructions.
source "$(dirname "$0")/../support/e2e.sh"
needs_data accelsim-traces/expected.csv

while IFS=, read -r name list _ instructions _; do
    succeeds warpclock sim "$WARPCLOCK_DATA/accelsim-traces/$name/$list" --json \
        --arch fermi,kepler,maxwell,pascal,volta,turing,ampere,ada,hopper
    json_holds ".results | all(([.kernels[].warp_instructions] | add) == $instructions and .time_us > 0 or (.error | test(\"registers|shared memory\")))"
done < <(tail -n +2 "$WARPCLOCK_DATA/accelsim-traces/expected.csv")
