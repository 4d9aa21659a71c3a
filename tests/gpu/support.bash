# shellcheck shell=bash
# What the tests of capture on a GPU share.
# shellcheck source=tests/support/e2e.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/e2e.sh"
needs nvidia-smi jq

# Scenarios whose instruction counts do not depend on timing or on the driver's code.
exact=(addresses shapes divergence jump_table variables spaces collectives joins long_run)
inexact=(printing semaphore cooperative)
if nvidia-smi --query-gpu=compute_cap --format=csv,noheader | grep -q '^9'; then
    hopper=(tensor_copies clusters)
else
    hopper=()
fi

# traces_alike BUILD SCENARIO...: the program prints the same when captured. Leaves T.wct, and its JSON in `stdout`.
traces_alike() {
    local program=("scenarios-$1" "${@:2}")
    "${program[@]}" >plain.txt
    succeeds warpclock capture -o T.wct -- "${program[@]}"
    diff plain.txt stdout || fail "'${program[*]}' printed other results when captured"
    mv stderr capture.txt
    succeeds warpclock info --verify --json T.wct
}
