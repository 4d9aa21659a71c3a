#!/usr/bin/env bash
# left-out.sh [OPTIONS OF validate]: leaves each card out in turn. For every line of validate/public/fitted.txt that
# names the card, the other cards choose a candidate; then the card is predicted with those choices.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C
repository=$(cd "$(dirname "$0")/../.." && pwd)
validate=("${WARPCLOCK:-$repository/build/warpclock}" validate --public --suite public --json "$@")

# Prints a line "CARD CASES MAPE" for each card.
errors() {
    "${validate[@]}" "$@" | jq -r '.summary[] | select(.arch) | "\(.arch) \(.cases) \(.mape_percent)"'
}

# choose CARDS KEY ROWS CANDIDATES: prints a line "CARD KEY=VALUE" for each card.
choose() {
    for value in ${4//,/ }; do
        errors --arch "$1" --case "$3" --set "$2=$value" | sed "s/^/$value /"
    done | awk -v key="$2" '
        { error[$1, $2] = $4; total[$1] += $4; cards[$2] }
        END {
            for (card in cards) {
                best = ""
                for (value in total)
                    if (best == "" || total[value] - error[value, card] < total[best] - error[best, card])
                        best = value
                print card, key "=" best
            }
        }'
}

choices=$(grep '^[a-z]' "$repository/validate/public/fitted.txt" | while read -r cards key rows candidates; do
    choose "$cards" "$key" "$rows" "$candidates"
done)

printf '%-15s %5s %6s  %s\n' card cases MAPE "chosen by the other cards"
cut -d' ' -f1 <<<"$choices" | sort -u | while read -r card; do
    mapfile -t settings < <(sed -n "s/^$card //p" <<<"$choices")
    result=$(errors --arch "$card" "${settings[@]/#/--set=}")
    read -r _ cases mape <<<"$result"
    printf '%-15s %5d %5.1f%%  %s\n' "$card" "$cases" "$mape" "${settings[*]}"
done
