#!/usr/bin/env bash
# quick.sh: validates the subsets in validate/ceilings.txt, and fails if the error of one is above its ceiling.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../.." && pwd)
warpclock=${WARPCLOCK:-$repository/build/warpclock}

status=0
while read -r suite ceiling cases; do
    options=(--suite "$suite" --max-error "$ceiling" --case "$cases")
    if [[ $suite == public && ! -d ${WARPCLOCK_DATA:-}/measurements/kernels ]]; then
        echo "skipped the public timings: there is no measurements/kernels under WARPCLOCK_DATA"
        continue
    fi
    [[ $suite != public ]] || options+=(--public)
    "$warpclock" validate "${options[@]}" || status=1
    echo
done < <(grep '^[a-z]' "$repository/validate/ceilings.txt")
exit $status
