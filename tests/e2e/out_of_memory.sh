#!/bin/bash
# Reports on a program that ran out of memory before its first launch. The trace is of a script that asked a T4 for
# 20 GiB.
source "$(dirname "$0")/../support/e2e.sh"
needs jq
cp "$REPOSITORY/tests/traces/out-of-memory.wct" t.wct

succeeds warpclock sim t.wct --arch t4 --html t.html --timeline t.json
prints '^No launch ran; partial total: it ran out of memory; does not fit: at least 21.5 GB of tensors in 16 GiB'
contains t.html 'does not fit'
succeeds warpclock model t.wct --arch t4,a100 --json
json_holds '[.results[] | .fits, .peak_memory_bytes, .total] == [false, 20 * 1024 * 1024 * 1024, "partial", null, null, "partial"]'
succeeds warpclock sim t.wct --arch t4 --csv
prints '^t4,.*,partial,false,21474836480,'
succeeds warpclock sim t.wct --arch t4 --csv --by module
prints '^t4,,,,.*does not fit'
exits 1 warpclock sim t.wct --arch t4 --strict
