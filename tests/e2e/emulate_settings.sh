#!/bin/bash
# The runtime shows each card's own properties, and its settings and queries change a prediction only as on a GPU.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
succeeds nvcc -gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90 -cudart shared -w \
    "$REPOSITORY/tests/runtime/programs/settings.cu" -o settings

# runs ARCH CASE...
runs() {
    succeeds warpclock emulate settings --arch "$1" -o t.wct "${@:2}"
}

# takes COMMAND SLEEPS [OPTION]...: t.wct lasts that many of the kernel's sleeps of 50 µs.
takes() {
    succeeds warpclock "$1" t.wct --arch h100 --json "${@:3}"
    json_holds ".results[0].time_us / 50 | round == $2"
}

# From NVIDIA's data sheets and its notes on Tegra.
while read -r card properties; do
    runs "$card" -- card
    prints "^$properties$"
done <<'END'
orin-agx integrated 1, ECC 0, persisting [1-3], concurrent 0, cooperative 1, cudaSuccess
a100 integrated 0, ECC 1, persisting 30, concurrent 1, cooperative 1, cudaSuccess
rtx2080ti integrated 0, ECC 0, persisting 0, concurrent 1, cooperative 1, cudaErrorUnsupportedLimit
k40 integrated 0, ECC 1, persisting 0, concurrent 0, cooperative 0, cudaErrorUnsupportedLimit
END
runs t4 -- managed
prints '^passed$'

# Two streams overlap, unless the host waits between them.
runs h100 -- overlap nothing
takes sim 1
mv t.wct unasked.wct
runs h100 -- overlap queries
cmp t.wct unasked.wct || fail "a query changed the trace"
runs h100 -- overlap polling
takes sim 2
CUDA_LAUNCH_BLOCKING=1 runs h100 -- overlap nothing
takes sim 2

# One SM holds 4 of the 16 blocks with 16 barriers each, and 2 where the device leaves them 8 KiB of shared memory.
runs h100 -- barriers
for command in sim model; do
    takes $command 4 --set sm.count=1
    succeeds warpclock $command t.wct --arch h100
    prints '4 blocks an SM, limited by barriers'
done
runs h100 -- prefer-l1
takes sim 8 --set sm.count=1

# A block waits for all that were launched before it or, with a higher priority, at most for those that have started.
runs h100 --set sm.count=1 -- overtake 0
prints '^9 sleeps$'
runs h100 --set sm.count=1 -- overtake -1
prints '^[12] sleeps$'

runs h100 -- recursion 1024
contains stderr 'overflow the 1024 B.*cudaLimitStackSize'
runs h100 -- recursion 16384
lacks stderr overflow

# The program gets a bad address as an error. It is stopped when it keeps ignoring that, and the cause is told.
exits 1 warpclock emulate settings --arch h100 -o t.wct -- write-at 16
prints '^an illegal memory access was encountered$'
contains stderr 'kernel write_at.*out-of-bounds write'
exits 1 warpclock sim settings --arch h100 --json -- write-at 2
contains stderr '^misaligned address$'
json_holds '.results[0] | .time_us == null and (.error | test("misaligned write"))'
