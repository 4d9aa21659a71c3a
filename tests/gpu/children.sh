#!/bin/bash
# Capture cannot see launches from the device. It says so, marks the trace, and the prediction says so again.
# shellcheck source=tests/gpu/support.bash
source "$(dirname "$0")/support.bash"

traces_alike rdc children
contains capture.txt 'warning: delegate was not traced: it launches kernels from the GPU'
json_holds '[.kernels[] | [.name, .untraced_reason == null]] == [["scale", true], ["delegate", false], ["scale", true]]'
succeeds warpclock sim T.wct --arch h100 --json
json_holds 'any(.results[0].notes[]; test("delegate was not traced.*launches kernels from the GPU"))'
