#!/bin/bash
# PyTorch's uses of cuBLAS and cuDNN give the CPU's values, and the other libraries stop by name.
source "$(dirname "$0")/../support/python.sh"

# libraries.txt has the sorted lines that an H200 printed: the layouts of all results.
succeeds warpclock emulate "$SCRIPTS/libraries.py" --arch h200 -o t.wct -- 4
prints '^passed$'
diff <(sort -u "$SCRIPTS/libraries.txt") <(grep -v '^passed$' stdout | sort -u) || fail "a layout is not the H200's"
succeeds warpclock sim t.wct --arch h200 --json
json_holds '[.results[0].kernels[] | select(.name | test("^cu(blas|dnn)"))] | length > 100'

# Recurrent layers and attention ask for the memory that they did on an H200, to within 1 KiB.
succeeds warpclock emulate "$REPOSITORY/validate/libraries/workspaces.py" --arch h200 --sample -o t.wct -- 1 2
xz -dc "$REPOSITORY/validate/measurements/h200/cudnn.workspaces.csv.xz" >measured
awk -F , 'NR == FNR { real[$1, $2] = $4; next }
    $2 ~ /attention|reserve|state/ { near += ($4 - real[$1, $2]) ^ 2 < 1024 ^ 2 } END { exit near != 4 }' measured stdout ||
    fail "cuDNN asks for other amounts of memory: $(cat stdout)"

exits 1 warpclock emulate "$SCRIPTS/closed.py" --arch a100 -o t.wct -- cufft
prints '^made handles 8.0$'
contains stderr 'uses cufft[A-Za-z]+, which is not emulated; do that step on the CPU'
