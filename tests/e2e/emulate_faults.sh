#!/bin/bash
# A bad program stops with a message that says where and why.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
SOURCE=$REPOSITORY/tests/runtime/programs/faults.cu
nvcc -arch=sm_80 -lineinfo -cudart shared "$SOURCE" -o faults

# stops MISTAKE REGEX...: with no trace, and after the program's own output.
stops() {
    exits 1 warpclock emulate faults --arch a100 -o t.wct --max-instructions 1e5 -- "$1"
    [[ ! -e t.wct ]] || fail "$1 left a trace"
    for pattern in "${@:2}"; do
        contains stderr "$pattern"
    done
}

line_of() {
    printf 'faults\\.cu:(%s)\\b' "$(grep -n "// $1\$" "$SOURCE" | cut -d: -f1 | paste -sd'|')"
}

stops beyond "$(line_of beyond)" 'beyond' 'thread \(60, ?0, ?0\)' '0x[0-9a-f]+f0\b'
prints '^before$'
stops misaligned "$(line_of misaligned)" 'thread \(1, ?0, ?0\)' '0x[0-9a-f]+02\b'
stops stuck "$(line_of stuck)" 'barrier'
stops endless "$(line_of endless)" '100,?000' '--max-instructions'
stops asserting "$(line_of asserting)" 'threadIdx.x != 40' 'thread \(40, ?0, ?0\)'
stops host-pointer 'host code touched device memory.*cudaMemcpy'
stops host-free 'gave device memory to free.*cudaFree'
stops texture 'cudaCreateTextureObject, which is not emulated.*capture'
stops second-process 'the GPU in a second process'
stops abort 'ended by a signal \(Aborted\)'
stops status 'exited with status 3'

# As on a GPU, a child of fork() gets an error, and its parent goes on.
succeeds warpclock emulate faults --arch a100 -o t.wct -- forked
prints 'the child got cudaErrorInitializationError'

# What ran before the fault is kept, and marked.
exits 1 warpclock emulate faults --arch a100 -o t.wct -- after-one
succeeds warpclock info t.wct
prints INCOMPLETE
exits 1 warpclock sim faults --arch a100 --json -- after-one
json_holds '.results[0] | .time_us == null and (.error | test("out-of-bounds"))'

# CUDA only returns an error for a launch that cannot start, and this program never looks.
succeeds warpclock emulate faults --arch a100 -o t.wct -- unchecked
contains stderr 'beyond did not run: its block is 2048 x 1 x 1'

# Clocks that do not tell simulated time are named, once each.
lacks stderr clock64
succeeds warpclock emulate faults --arch a100 -o t.wct -- clocks
contains stderr "host's clock measure the emulator"
[[ $(grep -c 'warning: a kernel reads clock' stderr) == 1 ]] || fail "one warning is due: $(cat stderr)"

echo '__global__ void k() { undeclared(); }' >broken.cu
exits 1 warpclock sim broken.cu --arch a100-sxm-80gb,a100-sxm-40gb
[[ $(grep -c 'broken.cu(1): error' stderr) == 1 ]] || fail "nvcc's error should pass through once: $(cat stderr)"
