#!/bin/bash
# What capture makes of the driver's calls, against a mock driver with two GPUs. The scenarios are in
# tests/frontend/capture/mock/calls.c, and the order that each must have is the one that cuda.h documents.
# shellcheck source=tests/support/e2e.sh
source "$(dirname "$0")/../support/e2e.sh"
[[ -f $BUILD/mock/calls ]] || skip "needs CUDA 12.4 with CUPTI"
needs nvdisasm jq

mkdir libraries
for name in libcuda.so.1 libcupti.so.12 libcupti.so.13; do
    ln -s "$BUILD/mock/libcuda.so.1" "libraries/$name"
done
export LD_LIBRARY_PATH=$PWD/libraries PATH=$BUILD/mock:$PATH

# captures COMMAND...: leaves the trace's JSON in `stdout`, and capture's messages in capture.txt.
captures() {
    succeeds warpclock capture -o T.wct -- "$@"
    mv stderr capture.txt
    succeeds warpclock info --json T.wct
}

captures calls newer_copies
json_holds '[.copies[] | [.bytes, .stream]] == [[10, 0], [20, 0], [10, 1], [60, 0], [480, 0], [30, 0], [60, 0]]'
json_holds '[.copies[].destination] == ([256, 0, 256, 256, 0, 256, 256] | map(if . > 0 then . + pow(2; 40) else 0 end))'

captures calls context_events
json_holds '[.kernels[].priority] == [0, 0, 0, 0, 2]'
json_holds '[.kernels[] | [.device, .after]] == [[0, []], [0, []], [1, []], [1, [0, 1]], [1, [0, 1]]]'
json_holds '[.host_waits[] | [.device, .after]] == [[1, [0, 1, 3, 4]]]'

captures calls peer_copies
json_holds '[.copies[] | [.device, .source_device, .destination_device]] == [[0, 0, 1], [0, 1, 0], [1, null, null]]'
json_holds '.devices == 2 and .copies[0].after == [0, 1] and .kernels[2].after == [2] and .copies[1].after == [2]'

captures calls threads
json_holds '.kernels[2] | .after == [1] and .thread == 1 and .device == 0'

captures calls cache_configs
json_holds '[.kernels[].carveout_percent] == [null, 100, 0, null, 50]'

captures calls flags
json_holds '.kernels[1].after == [0] and (.kernels[2].name | test("wait for a value"))'

captures calls omissions
json_holds '[.kernels[].name] == ["first", "cuMemcpy4DAsync", "cuMemPrefetchAsync"]'
contains capture.txt 'warning: cuMemcpy4DAsync was not traced'
captures env MOCK_CUPTI=22 calls omissions
contains capture.txt "CUPTI is older than the program's CUDA"
captures env MOCK_CUPTI=22 MOCK_DRIVER=12060 calls omissions
lacks capture.txt 'CUPTI is older'

# Each process calls its own GPU number 0. They share a host thread only if one runs after the other.
captures calls one_launch env MOCK_FIRST_GPU=1 calls one_launch
json_holds '[.kernels[].device] == [0, 1] and .kernels[0].thread != .kernels[1].thread'
captures sh -c 'calls one_launch; MOCK_FIRST_GPU=1 calls one_launch'
json_holds '[.kernels[].device] == [0, 1] and .kernels[0].thread == .kernels[1].thread'

# The oldest driver and CUPTI that capture takes, and what it says of others. 15 and 39 are CUPTI's errors for a driver
# that does not fit and for a second client.
MOCK_DRIVER=12040 MOCK_CUPTI=22 captures calls one_launch
capture=(warpclock capture -o none.wct -- calls one_launch)
MOCK_DRIVER=12020 refuses 1 'driver supports CUDA 12\.2, and is too old.*550' "${capture[@]}"
MOCK_DRIVER=12040 MOCK_CUPTI=28 MOCK_SUBSCRIBE=15 \
    refuses 1 'driver supports CUDA 12\.4, and is too old for the CUPTI of CUDA 12\.9' "${capture[@]}"
MOCK_DRIVER=13000 MOCK_SUBSCRIBE=15 refuses 1 'too old for the CUPTI of CUDA 13\.2' warpclock measure -- calls
MOCK_DRIVER=13000 MOCK_SUBSCRIBE=39 refuses 1 'no other profiler' "${capture[@]}"

succeeds warpclock measure --json -- calls
json_holds '[.kernels[].duration_ns] == [250]'
MOCK_DROPPED=17 exits 1 warpclock measure -- calls
contains stderr 'incomplete: CUPTI dropped 17 or more activity records'
MOCK_DROPPED=17 succeeds warpclock capture -o T.wct --measure -- calls one_launch
contains stderr 'times may be missing: CUPTI dropped 17'
