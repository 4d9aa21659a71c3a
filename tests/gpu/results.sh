#!/bin/bash
# Results stay the same, however the program was built.
# shellcheck source=tests/gpu/support.bash
source "$(dirname "$0")/support.bash"

traces_alike plain "${exact[@]}" "${inexact[@]}" "${hopper[@]}" calls
json_holds '.untraced_kernels == 0'
traces_alike jit "${exact[@]}" "${inexact[@]}" calls streams captured_graph
json_holds '.untraced_kernels == 0'

for build in rdc debug; do
    traces_alike "$build" "${exact[@]}" "${inexact[@]}" calls
    json_holds '[.kernels[] | select(.untraced_reason) | .name] | unique == ["call_by_pointer", "calling"]'
    contains capture.txt 'warning: calling was not traced: .*pointers'
done
