#!/bin/bash
# PyTorch's uses of cuBLAS and cuDNN give the CPU's values.
source "$(dirname "$0")/../support/python.sh"

succeeds warpclock emulate "$SCRIPTS/libraries.py" --arch h200 -o libraries.wct -- 6
prints '^passed$'
