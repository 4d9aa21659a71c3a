#!/bin/bash
# Ten Triton kernels, with wgmma and TMA among them, give the results and the instruction counts that an H200 gave.
source "$(dirname "$0")/../support/python.sh"
export PYTHONPATH=$REPOSITORY/validate PYTHONDONTWRITEBYTECODE=1

[[ $(python3 -c 'import triton; print(triton.__version__)') == 3.6.* ]] || skip "needs the Triton that was captured"
succeeds python3 -m triton_cases.compare warpclock h200 --traces 1
prints '^1000001 +tma_product +same'
prints '^10 of 10 cases have the captured result and count'
