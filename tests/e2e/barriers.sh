#!/bin/bash
# A trace of release 0.1.0 stores no barrier count, so it comes from the code. In this one, each of 36 blocks passes
# `bar.sync 4` and sleeps for 50 µs. An H200's runtime gave such a kernel 12 blocks an SM.
source "$(dirname "$0")/../support/e2e.sh"
TRACE=$REPOSITORY/tests/traces/five_barriers.wct

for command in sim model; do
    succeeds warpclock $command "$TRACE" --arch h200
    prints '12 blocks an SM, limited by barriers'
    succeeds warpclock $command "$TRACE" --arch h200 --set sm.count=1 --json
    json_holds '.results[0].time_us / 50 | round == 3'
    succeeds warpclock $command "$TRACE" --arch a100
    prints '32 blocks an SM, limited by block slots'
done
