#!/bin/bash
# PyTorch gives the same results under capture: library kernels, torch.compile, graphs and worker processes.
# shellcheck source=tests/gpu/support.bash
source "$(dirname "$0")/support.bash"

python3 -c 'import torch' 2>/dev/null || skip "needs PyTorch"
capture=(warpclock capture --profile-from-start off -o T.wct -- python3)

succeeds "${capture[@]}" "$REPOSITORY/tests/gpu/training.py"
succeeds warpclock info --verify --json T.wct
json_holds '.untraced_kernels == 0'
json_holds 'any(.kernels[]; .range == "compiled" and (.name | startswith("triton")))'
json_holds 'any(.kernels[]; .range == "graph" and .graph_launch)'
json_holds 'any(.copies[]; .range == "loader" and .pinned)'

succeeds "${capture[@]}" "$REPOSITORY/tests/gpu/same_results.py" library \
    "${CASES:-_512x64|1024x1024x1024|conv_bf16_3x3_64ch}"
prints '^same'
lacks stdout DIFFERENT
