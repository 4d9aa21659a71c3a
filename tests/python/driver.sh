#!/bin/bash
# PyTorch's three allocators, its graphs and workers, NVRTC, and Triton's autotuner.
source "$(dirname "$0")/../support/python.sh"

for allocator in native:backend:native expandable:expandable_segments:True pooled:backend:cudaMallocAsync; do
    PYTORCH_CUDA_ALLOC_CONF=${allocator#*:} succeeds warpclock emulate "$SCRIPTS/driver.py" --arch t4 -o t.wct \
        -- "${allocator%%:*}"
    prints '^passed$'
    lacks stderr 'failed with'
done
