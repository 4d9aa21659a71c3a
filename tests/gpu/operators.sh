#!/bin/bash
# `model --ops` recovers the shapes, types, strides and masks of real library calls. The two attentions are different
# cubins with one kernel name, which cuDNN compiles at run time.
# shellcheck source=tests/gpu/support.bash
source "$(dirname "$0")/support.bash"

python3 -c 'import torch' 2>/dev/null || skip "needs PyTorch"
succeeds warpclock capture --profile-from-start off -o T.wct -- python3 "$REPOSITORY/tests/gpu/library_calls.py"
lacks stderr 'was not traced'
succeeds warpclock model T.wct --ops --arch a100 --json
jq -r '.results[0].kernels[].operator.text // empty' stdout >operators.txt
contains operators.txt '^gemm m=2048 n=4096 k=1024 .*bias dtype=bf16'
contains operators.txt '^gemm m=512 n=512 k=512 .*dtype=fp32'
contains operators.txt '^gemm batch=16 m=256 n=256 k=256 .*dtype=fp16'
contains operators.txt '^conv .*filter_w=3 pad_h=1 pad_w=1 layout'
contains operators.txt '^conv .*stride_h=2 stride_w=2'
[[ $(grep -c '^attention' operators.txt) == 2 && $(grep -c causal operators.txt) == 1 ]] ||
    fail "one of two attentions is causal: $(cat operators.txt)"
