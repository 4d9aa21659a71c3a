#!/bin/bash
# The stand-in runtime's errors, properties, occupancies and waits, against those of an H200 with CUDA 13.0.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
ANSWERS=$REPOSITORY/tests/runtime/answers
succeeds nvcc -arch=sm_90 -cudart shared -w "$ANSWERS/main.cu" -o answers

for group in $(sed -n 's/^# //p' "$ANSWERS/h200.txt" | paste -sd' '); do
    status=0
    [[ $group != assertion && $group != trap ]] || status=1
    exits $status warpclock emulate answers --arch h200 -o t.wct -- "$group"
    cat stdout >>emulated.txt
    cp stderr "$group.stderr"
done
[[ $(wc -l <emulated.txt) == $(wc -l <"$ANSWERS/h200.txt") ]] || fail "$(diff "$ANSWERS/h200.txt" emulated.txt)"
diff <(grep -v -e '^#' -e '^$' "$ANSWERS/differences.txt") <(diff "$ANSWERS/h200.txt" emulated.txt | sed -n 's/^> //p') ||
    fail "the runtime answers what an H200 does not"

# The H200 printed these two lines as well.
for thread in 2 3; do
    contains assertion.stderr "failures.cuh:7: void asserting\(unsigned int\): block: \[0,0,0\], thread: \[$thread,0,0\] \
Assertion .threadIdx.x < limit. failed\.$"
done
