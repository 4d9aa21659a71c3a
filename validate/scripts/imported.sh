#!/usr/bin/env bash
# imported.sh FOLDER: compares predictions with the hardware times that came with Accel-Sim traces.
# FOLDER/expected.csv has the columns name, list, kernels, warp_instructions, card, ncu_cycles and time_us.
set -euo pipefail
export LC_ALL=C
warpclock=${WARPCLOCK:-$(dirname "$0")/../../build/warpclock}

if [[ ! -f ${1:-}/expected.csv ]]; then
    echo "there is no ${1:-FOLDER}/expected.csv; set WARPCLOCK_DATA to the folder that holds accelsim-traces" >&2
    exit 2
fi

tr -d '\r' <"$1/expected.csv" | tail -n +2 | while IFS=, read -r name list _ _ card _ measured_us; do
    [[ -n $measured_us ]] || continue
    predicted_us=$("$warpclock" sim "$1/$name/$list" --arch "$card" --json | jq '.results[0].time_us')
    echo "$name $card $measured_us $predicted_us"
done | awk '
    BEGIN { printf "%-20s %-10s %11s %11s %8s\n", "trace", "card", "measured", "predicted", "error" }
    {
        error = 100 * ($4 - $3) / $3
        total += error < 0 ? -error : error
        printf "%-20s %-10s %8.2f us %8.2f us %+7.1f%%\n", $1, $2, $3, $4, error
    }
    END { if (NR) printf "\nMAPE %.1f%%\n", total / NR }'
