#!/usr/bin/env bash
# public-traces.sh TABLES FOLDER [SOURCE,CARD]...: emulates the kernels of the public tables, with no GPU, into
# FOLDER/public/SOURCE.CARD.wct. A .csv beside each trace gives every launch's row and weight. Traces that are newer
# than the program are kept. EXTENT=exact runs whole launches in place of excerpts.
set -euo pipefail
export LC_ALL=C
repository=$(cd "$(dirname "$0")/../.." && pwd)
warpclock=${WARPCLOCK:-$repository/build/warpclock}
program=${PUBLIC_PROGRAM:-$repository/build/cases/public}

if [[ $# -lt 2 || ! -d $1 ]]; then
    echo "usage: $0 TABLES FOLDER [SOURCE,CARD]...; TABLES is the folder of public kernel timings" >&2
    exit 2
fi
tables=$1 folder=$2/public
shift 2

all_rows() {
    awk 'FNR > 1' "$tables"/*.csv | tr -d '\r'
}

# These sources time a launch just after copying its inputs; the others repeat it.
caches_of() {
    case $1 in
    gpuperfpredict | bspgpu | fast-cuda-kernels) echo copied ;;
    *) echo warm ;;
    esac
}

# emulate SOURCE CARD
emulate() {
    local stem=$folder/$1.$2 rows
    [[ $stem.csv -nt $program ]] && return
    mapfile -t rows < <(all_rows | awk -F, -v OFS=, -v source="$1" -v card="$2" \
        '$1 == source && $2 == card { print $3, $4, $5, $6, $7 }' | sort -u)
    "$warpclock" emulate "$program" --arch "$2" -o "$stem.wct" -- \
        "$(caches_of "$1")" "${EXTENT:-excerpts}" "${rows[@]}" >"$stem.partial"
    "$warpclock" trim "$stem.wct" --no-listing --source-root "$repository" -o "$stem.wct"
    mv "$stem.partial" "$stem.csv"
}

mkdir -p "$folder"
groups=("$@")
((${#groups[@]})) || mapfile -t groups < <(all_rows | cut -d, -f1,2 | sort -u)
for group in "${groups[@]}"; do
    emulate "${group%,*}" "${group#*,}"
done
