#!/bin/bash
# Every target's instructions compute what an H100 did for the same PTX, and lanes diverge in the H100's order.
# `make machine-vectors` records both files again on a GPU.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
TESTS=$REPOSITORY/tests/emulate

for card in t4 a100 rtx3090 orin-agx l4 h100; do
    succeeds warpclock emulate "$TESTS/vectors/main.cu" -std=c++17 -w --arch $card -o t.wct -- \
        check "$TESTS/vectors/h100.txt"
    prints '^0 of [5-9][0-9][0-9] rows differ$'
done

succeeds warpclock emulate "$TESTS/programs/order.cu" -std=c++17 --arch h100 -o t.wct
diff stdout "$TESTS/programs/order.h100.txt" || fail "lanes ran in another order than on an H100"
