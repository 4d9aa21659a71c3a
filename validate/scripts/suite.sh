# shellcheck shell=bash disable=SC2034
# What the scripts that need a GPU share. Sourcing it with a suite's name sets `program`, to which a mode is added.
set -euo pipefail
export LC_ALL=C

scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
repository=$(dirname "$(dirname "$scripts")")
warpclock=${WARPCLOCK:-$repository/build/warpclock}
suite=${1:-}

if [[ $# -lt 2 ]]; then
    echo "usage: $0 SUITE FOLDER [CASE]..." >&2
    exit 2
elif [[ -d $repository/validate/kernels/$suite ]]; then
    program=("${CASES_BUILD:-$repository/build/cases/sm_90}/$suite")
elif [[ -d $repository/validate/pytorch/$suite ]]; then
    program=(python3 "$repository/validate/pytorch/run.py" "$suite")
else
    echo "there is no suite '$suite'; each is a folder under validate/kernels or validate/pytorch" >&2
    exit 2
fi

folder=$2
chosen=("${@:3}")
mkdir -p "$folder"

# Logs and raw results.
work=${LOGS:-$repository/build/logs/$(basename "$0" .sh)-$suite}
mkdir -p "$work"
trap '[[ $? == 0 ]] || echo "$0 failed; see $work" >&2' EXIT
