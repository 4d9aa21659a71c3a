#!/bin/bash
# What capture says when it cannot start. The tests that need a GPU are in tests/gpu.
# shellcheck source=tests/support/e2e.sh
source "$(dirname "$0")/../support/e2e.sh"

refuses 2 'no program to run' warpclock capture -o T.wct
refuses 2 'output' warpclock capture -- true
refuses 2 'profile-from-start' warpclock capture -o T.wct --profile-from-start later -- true
refuses 2 '\(' warpclock capture -o T.wct --kernel '(' -- true
refuses 1 'absent/T.wct' warpclock capture -o absent/T.wct -- true
if ! ldconfig -p 2>/dev/null | grep -q 'libcuda\.so\.1'; then
    refuses 1 'no NVIDIA driver.*warpclock emulate' warpclock capture -o T.wct -- true
    refuses 1 'no NVIDIA driver' warpclock measure -- true
fi

# A driver that loads and finds no GPU.
needs cc nvdisasm
[[ -f $BUILD/libwarpclock-capture.so ]] || skip "needs CUPTI"
mkdir driver
echo 'int cuInit(unsigned flags) { return flags + 100; }' | cc -shared -x c - -o driver/libcuda.so.1
export LD_LIBRARY_PATH=$PWD/driver
echo earlier >T.wct
refuses 1 'no usable GPU' warpclock capture -o T.wct -- true
refuses 1 'cannot run \./absent' warpclock capture -o T.wct -- ./absent
[[ $(cat T.wct) == earlier && $(echo T.wct*) == T.wct ]] || fail "a failed capture changed the folder: $(ls)"
