#!/usr/bin/env bash
# bundle.sh TRACES SUITE...: copies the traces that are small enough from TRACES/SUITE into traces/corpus.
# Size alone decides, so that the bundled cases are not chosen for their error.
set -euo pipefail
corpus=$(dirname "$0")/../../traces/corpus

for suite in "${@:2}"; do
    [[ $suite == steps ]] && max_kib=2500 || max_kib=700
    mkdir -p "$corpus/$suite"
    find "$1/$suite" -type f -size "-$((max_kib + 1))k" -exec cp -t "$corpus/$suite" {} +
done
du -sh "$corpus"
