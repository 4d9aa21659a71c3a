#!/bin/bash
# Usage: run.sh [--draw] [LESSON]...
# Runs the commands in each lesson's README, checks its claims, and sets the predictions beside the H100's times.
# --draw also renews the pictures, and the table in README.md.
set -euo pipefail
cd "$(dirname "$0")/.."
BUILD=${BUILD:-build}
PATH=$(realpath "$BUILD"):$PATH
results=$BUILD/examples
draws=false
if [[ ${1:-} == --draw ]]; then
    draws=true
    shift
fi
lessons=("$@")
(($#)) || mapfile -t lessons < <(sed -n 's/^| [0-9]* | \[\([a-z-]*\)\].*/\1/p' examples/README.md)
mkdir -p "$results"

# The lessons in Python need PYTHON to name an interpreter that has PyTorch.
if [[ -n ${PYTHON:-} ]]; then
    PATH=$(dirname "$(command -v "$PYTHON")"):$PATH
elif (($# == 0)); then
    for i in "${!lessons[@]}"; do
        compgen -G "examples/${lessons[i]}/*.py" >/dev/null || continue
        echo "${lessons[i]} needs PyTorch; 'make python-examples' runs it"
        unset 'lessons[i]'
    done
fi

# Leaves LESSON.json, which is the input of the lesson's checks.jq. A file that a command writes goes beside it.
# shellcheck disable=SC2016 # the backticks are Markdown's
run_lesson() {
    local base=$results/$1 words
    while read -ra words; do
        words=("${words[@]/#build\//$results/}")
        "${words[@]:0:2}" --json "${words[@]:2}" </dev/null || return
    done < <(sed -n '/^```sh$/,/^```$/s/^warpclock /&/p' "examples/$1/README.md") >"$base.results" 2>"$base.txt"
    jq --slurp --arg lesson "$1" --rawfile output "$base.txt" --rawfile measured examples/measured-h100.csv '
        {results: map(.results[]), $output,
         measured: [$measured | split("\n")[] | split(",") | select(.[0] == $lesson)
                    | {lesson: .[0], name: .[1], method: .[2], measured: (.[3] | tonumber)}]}' "$base.results" >"$base.json"
}

# ask LESSON FILTER
ask() {
    jq -r -L examples/tools -L "examples/$1" "include \"lesson\"; include \"checks\"; $2" "$results/$1.json"
}

for lesson in "${lessons[@]}"; do
    [[ -f examples/$lesson/checks.jq ]] || { echo "There is no lesson '$lesson'; examples/README.md lists them." >&2 && exit 2; }
    rm -f "$results/$lesson.json"
    (($(jobs -pr | wc -l) < ${JOBS:-$(nproc)})) || wait -n || true
    run_lesson "$lesson" &
done
wait

status=0
: >"$results/compared.json"
for lesson in "${lessons[@]}"; do
    echo "$lesson"
    if [[ ! -s $results/$lesson.json ]]; then
        sed 's/^/  FAILED  /' "$results/$lesson.txt"
        status=1
        continue
    fi
    ask "$lesson" 'claims | "  \(if .holds then "holds " else "FAILED" end)  \(.text)"' | tee "$results/claims.txt"
    ! grep -q FAILED "$results/claims.txt" || status=1
    ask "$lesson" '{rows: compared, pairs: [ranked_pairs(ladders)]}' >>"$results/compared.json"
    ! $draws || ask "$lesson" picture >"examples/$lesson/picture.svg"
done

echo
jq -r --slurp -L examples/tools -f examples/tools/table.jq "$results/compared.json" | tee "$results/table.md"
if $draws && (($# == 0)); then
    sed -i -e '/^<!-- predicted and measured -->$/,/^<!-- end -->$/{//!d}' \
        -e "/^<!-- predicted and measured -->$/r $results/table.md" examples/README.md
fi
exit $status
