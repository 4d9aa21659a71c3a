#!/bin/bash
# Batches, context events, flags, peer copies and cache configs. It needs the driver and the toolkit of CUDA 13.
# shellcheck source=tests/gpu/support.bash
source "$(dirname "$0")/support.bash"
[[ -f $BUILD/libwarpclock-runtime.so ]] || skip "needs CUDA 13"

traces_alike plain batches
json_holds '[.copies[1:5][] | [.bytes, .stream]] == [[1024, 1], [64, 1], [1024, 1], [64, 1]]'
traces_alike plain boxes
json_holds '[.copies[1:3][] | [.bytes, .stream]] == [[256, 1], [128, 1]]'
traces_alike plain context_events
json_holds '.kernels[2].after == [.kernels[0, 1].index]'
traces_alike plain signals
json_holds '.kernels[1].after == [.kernels[0].index] and .kernels[2].after == [.kernels[1].index]'
traces_alike plain peer_contexts
json_holds '.devices == 1 and .copies[1].after == [.kernels[0].index]'
traces_alike plain cache_configs
json_holds '[.kernels[].carveout_percent] == [null, 50, 100, 0, 25, 50]'
traces_alike plain l2_window
contains capture.txt 'L2 access policy window was not traced'
