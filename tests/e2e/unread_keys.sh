#!/bin/bash
# A changed key that no engine of the run reads is refused, or noted if a config changed it.
source "$(dirname "$0")/../support/e2e.sh"
trace=$REPOSITORY/traces/corpus/plain/orbit_one_warp.wct
gemm=(gemm m=512 n=512 k=512)

refuses 2 '--set: this run \(trace model\) does not read l2.bypass.*: replay \(sim\)$' \
    warpclock model "$trace" --arch l4 --set l2.bypass=true
refuses 2 'does not read library.stages.*: operator model' warpclock sim "$trace" --arch l4 --set library.stages=9
refuses 2 'does not read host.integrated.*: emulator' warpclock sim "$trace" --arch l4 --set host.integrated=true
refuses 2 'does not read l1.latency.*: replay.*trace model' warpclock diff "${gemm[@]}" --model --arch l4 --set l1.latency=2x
refuses 2 '--vary: this run \(operator model\) does not read l2.ways' \
    warpclock sweep "${gemm[@]}" --model --arch l4 --vary l2.ways=4,8

# The card's own value is no change, and a clock is read by all.
succeeds warpclock model "$trace" --arch l4 --set l2.bypass=true --set l2.bypass=no --set l2.ways=1x --clock 1000
lacks stdout 'ignores'
succeeds warpclock model "${gemm[@]}" --arch l4 --clock 1000

# With --ops the key passes, and the run fails later, since this trace has no library call.
refuses 1 '--ops found no product' warpclock sim "$trace" --arch l4 --ops --set library.stages=9

# A whole copy of a card repeats every key, and only the changed ones are named.
echo 'base = "l4"; l2 = { bypass = true; size = "24 MiB"; };' >changed.cfg
warpclock archs changed.cfg --set library.stages=9 --cfg >copy.cfg
succeeds warpclock model "$trace" --arch l4,changed.cfg,copy.cfg --json
json_holds '[.results[] | [.notes[] | select(test("ignores")) | sub(".*: "; "")]] ==
    [[], ["l2.bypass."], ["l2.bypass, library.stages."]]'
succeeds warpclock sim "$trace" --arch changed.cfg
lacks stdout 'ignores'

succeeds warpclock sweep "${gemm[@]}" --model --arch l4 --sensitivity --json
json_holds '[.results[].part] | index("DRAM bandwidth") and (index("L1 latency") | not)'
contains stderr 'leaves out .*L1 latency'
