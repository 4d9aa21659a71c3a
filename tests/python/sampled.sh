#!/bin/bash
# --sample on a model that is built on the CPU and steers by values that were not computed.
source "$(dirname "$0")/../support/python.sh"

succeeds warpclock sim "$SCRIPTS/sampled.py" --arch a100 --sample --profile-from-start off --json
contains stderr '^passed$'
lacks stderr 'a kernel failed'
(($(sed -n 's/^grew by \(.*\) MiB$/\1/p' stderr) < 500)) || fail "the weights take host memory"
# The weights are 50000 x 2048 + 3 x (8 x 2 x 2048 x 4096 + 8 x 2048) values of 2 bytes. The rest is under 60 MB.
json_holds '.results[0].peak_memory_bytes - 1010204672 | . > 0 and . < 60e6'
json_holds '[.results[0].kernels[] | select(.name | test("CUDAFunctor_add"))] | length == 3'

succeeds warpclock emulate "$SCRIPTS/reductions.py" --arch a100 --sample -o reductions.wct
prints '^passed$'
