#!/bin/bash
# Any number of threads gives the same results, output, trace and first fault.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
succeeds nvcc -std=c++17 -w -arch=sm_90 -cudart shared "$REPOSITORY/tests/emulate/programs/threads.cu" -o threads

for count in 1 2 5; do
    succeeds warpclock emulate threads --arch h100 --threads $count --max-instructions 0 -o $count.wct
    prints '^0 of [1-9][0-9]* checks failed$'
    contains stderr "other threads $( ((count > 1)) && echo ran || echo did not run)"
    mv stdout $count.txt
    diff 1.txt $count.txt || fail "$count threads gave other results than one"
    cmp 1.wct $count.wct || fail "$count threads gave another trace than one"
    exits 1 warpclock emulate threads --arch h100 --threads $count -o t.wct -- fault
    contains stderr 'block \(190,0,0\), thread \(0,0,0\): out-of-bounds write'
done
[[ $(grep -o '^block [0-9]*' 1.txt | xargs) == 'block 0 block 100 block 200 block 300' ]] || fail "$(cat 1.txt)"
