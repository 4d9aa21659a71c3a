#!/bin/bash
# Probed code, run in the emulator, gives the results and the trace of the original on every target.
# PROBE_ALL=1 runs every kernel on every target. By default sm_80 to sm_89, which encode alike, share them out.
# shellcheck source=tests/support/e2e.sh
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator

all="strided shaped diverging switching calling weighing reaching meeting taking_turns swapping"
declare -A kernels=([75]=$all [80]="switching reaching" [86]="calling taking_turns" [87]="shaped weighing"
    [89]="meeting swapping" [90]="calling meeting")
nvcc -std=c++17 -arch=compute_75 -ptx "$REPOSITORY/tests/gpu/code.cu" -o code.ptx
for target in "${!kernels[@]}"; do
    [[ -z ${PROBE_ALL:-} ]] || kernels[$target]=$all
    nvcc -arch="sm_$target" -cubin code.ptx -o code.cubin
    read -ra names <<<"${kernels[$target]}"
    probe-check code.cubin "${names[@]}" || fail "probes change a kernel on sm_$target"
done
