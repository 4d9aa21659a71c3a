#!/usr/bin/env bash
# bundle.sh TRACES SUITE...: copies the traces that are small enough from TRACES/SUITE into traces/corpus.
# Size alone decides, so that the bundled cases are not chosen for their error.
set -euo pipefail
corpus=$(dirname "$0")/../../traces/corpus
readonly MAX_KIB=700

for suite in "${@:2}"; do
    mkdir -p "$corpus/$suite"
    find "$1/$suite" -type f -size "-$((MAX_KIB + 1))k" -exec cp -t "$corpus/$suite" {} +
done
du -sh "$corpus"
