#!/bin/bash
# Programs on the stand-in driver, and benchmarks whose repeats are neither run nor simulated again.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
PROGRAMS=$REPOSITORY/tests/driver/programs

succeeds nvcc -arch=sm_75 -cudart shared "$PROGRAMS/documented.cu" -L"$BUILD" -lcuda -o documented
succeeds warpclock emulate documented --arch t4 -o t.wct
prints '^passed$'
exits 1 warpclock emulate documented --arch t4 -o t.wct -- green
contains stderr 'uses cuGreenCtxCreate, which is not emulated'

succeeds nvcc -arch=sm_75 -cudart shared "$PROGRAMS/benchmark.cu" -o benchmark
microseconds() {
    sed -n "s/^$1 //p" stdout
}
# Of two turns, the last one's launch is replayed on a real L2. Of 1,000, it takes an earlier result.
succeeds warpclock emulate benchmark --arch t4 -o short.wct -- 2
cold=$(microseconds cold) warm=$(microseconds warm)
succeeds warpclock emulate benchmark --arch t4 -o long.wct -- 1000
# A flushed launch reads 1 MiB from DRAM at no more than 320 GB/s, and pushes as much of the flush out of L2.
awk -v cold="$cold" -v warm="$warm" -v late_cold="$(microseconds cold)" -v late_warm="$(microseconds warm)" 'BEGIN {
    exit !(late_cold > 2 * 3.27 && late_cold > 1.3 * late_warm && (late_cold / cold - 1)^2 < 0.1^2 &&
           (late_warm / warm - 1)^2 < 0.1^2) }' || fail "two turns give $cold and $warm us, and 1,000 give $(cat stdout)"

# The whole trace is predicted as cheaply, and its last flushed launch is as cold as its second.
succeeds warpclock sim long.wct --arch t4 --json
json_holds '.results[0].kernels | length > 6000 and ([.[] | select(.method == "sim")] | length) < 200 and
            (.[1999].time_us / .[3].time_us - 1 | fabs) < 0.1'

succeeds nvcc -arch=sm_75 -cudart shared "$PROGRAMS/random_loops.cu" -o random_loops
for seed in $(seq "${WARPCLOCK_TEST_SEEDS:-2}"); do
    succeeds warpclock emulate random_loops --arch t4 -o t.wct -- "$seed"
done

if [[ -f $(dirname "$(realpath "$(command -v nvcc)")")/../include/nvrtc.h ]]; then
    succeeds warpclock emulate "$PROGRAMS/compiling.cu" --arch a100 -o t.wct
    prints '^1 16 81$'
fi
