#!/bin/bash
# Programs that check their own results, on the targets whose code differs most. Their traces must also simulate.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator

# passes PROGRAM CARD [NVCC FLAG]...
passes() {
    succeeds warpclock emulate "$REPOSITORY/tests/emulate/programs/$1.cu" -std=c++17 "${@:3}" --arch "$2" -o t.wct
    prints '^0 of [1-9][0-9]* checks failed$'
    warpclock sim t.wct --arch "$2" >/dev/null || fail "the trace of $* does not simulate"
}

passes language t4
prints '^thread 1 says world and 1\.50$'
passes language h100
passes language a100 -G
passes language h100 -G
passes language l4 -rdc=true
for card in t4 a100 h100; do
    passes groups $card
done
passes libraries t4
passes libraries h100
