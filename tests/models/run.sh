#!/bin/bash
# Usage: run.sh CARD...
# Runs a tiny model of each family on each virtual card, and compares its results with the CPU's. ONLY is a regular
# expression that picks cases, such as "llama train". The logs stay in $BUILD/models.
source "$(dirname "$0")/../support/python.sh"
export HF_HUB_OFFLINE=1 XDG_CACHE_HOME=$BUILD/models/cache
mkdir -p "$BUILD/models"

# A case that the emulator cannot run ends the process before its verdict. The next run goes on after that case.
run_card() {
    local log=$BUILD/models/$1.log has_more=true
    : >"$log"
    : >"$log.messages"
    while $has_more && ! warpclock emulate "$REPOSITORY/tests/models/compare.py" --arch "$1" -o "$1.wct" --threads 1 \
        -- "$log" "${ONLY:-}" >>"$log.messages" 2>&1; do
        [[ $(tail -c 2 "$log") == ': ' ]] || has_more=false
        echo "FAILED: $(tail -n 1 "$log.messages")" >>"$log"
    done
}

for card; do
    (($(jobs -pr | wc -l) < $(nproc))) || wait -n
    run_card "$card" &
done
wait

status=0
for card; do
    sed "/^$/d; s/^/$card /; \$a\\" "$BUILD/models/$card.log"
    grep -q passed "$BUILD/models/$card.log" && ! grep -q FAILED "$BUILD/models/$card.log" || status=1
done
exit $status
