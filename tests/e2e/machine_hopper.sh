#!/bin/bash
# wgmma, tensor maps and bulk copies compute what an H200 did, and their trace replays. `make hopper-vectors` records
# the file again on a GPU.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
VECTORS=$REPOSITORY/tests/emulate/hopper

succeeds warpclock emulate "$VECTORS/main.cu" -std=c++17 -w --extended-lambda --arch h200 -o t.wct -- record
diff stdout "$VECTORS/h200.txt" || fail "these cases differ from the H200's"
succeeds warpclock sim t.wct --arch h200 --json
