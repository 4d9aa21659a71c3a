#!/bin/bash
# The stand-in driver's results and errors, against those of an H200 with CUDA 13.0.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
ANSWERS=$REPOSITORY/tests/driver/answers
succeeds "$ANSWERS/images.sh"
succeeds nvcc -arch=sm_90 -cudart shared -w "$ANSWERS/main.cu" -L"$BUILD" -lcuda -o answers

for group in $(sed -n 's/^# //p' "$ANSWERS/h200.txt" | paste -sd' '); do
    status=0
    [[ $group != launches ]] || status=1 # its last kernel traps
    exits $status warpclock emulate answers --arch h200 -o t.wct -- "$group"
    cat stdout >>emulated.txt
done
[[ $(wc -l <emulated.txt) == $(wc -l <"$ANSWERS/h200.txt") ]] || fail "$(diff "$ANSWERS/h200.txt" emulated.txt)"
diff <(grep -v -e '^#' -e '^$' "$ANSWERS/differences.txt") <(diff "$ANSWERS/h200.txt" emulated.txt | sed -n 's/^> //p') ||
    fail "the driver answers what an H200 does not"
