#!/bin/bash
# A changed card has the same energy and trust, however it was changed.
source "$(dirname "$0")/../support/e2e.sh"
orbit=$REPOSITORY/traces/corpus/plain/orbit_one_warp.wct
watts='map(.kernels[0] | .energy_j / .time_us * 1e6 | round)'

# One warp draws next to nothing. Half of the H100's 130 W belongs to its SMs.
echo 'base = "h100"; name = "h100-sxm"; evidence = "measured"; sm.count = 264;' >twice.cfg
warpclock archs h100 --cfg | sed 's/ count = 132;/ count = 264;/' >edited.cfg
warpclock archs twice.cfg --cfg >printed.cfg
warpclock archs twice.cfg --set power.active=1x --cfg | grep -v '^base ' >alone.cfg
for command in sim model; do
    succeeds warpclock "$command" "$orbit" --arch h100,twice.cfg,edited.cfg,printed.cfg,alone.cfg --json
    json_holds ".results | $watts | map(. - 1 | . / 5 | round * 5) == [130, 195, 195, 195, 195]"
    json_holds '[.results[].trust] == ["measured", "what-if", "what-if", "what-if", "what-if"]'
done
succeeds warpclock sweep "$orbit" --model --arch h100 --vary sm.count=132,264 --json
json_holds '[.results[].trust] == ["measured", "what-if"] and .results[1].energy_j > 1.45 * .results[0].energy_j'
succeeds warpclock archs twice.cfg
prints "^Scaled to this card's size and clock: power.active 195\.$"

# A higher clock costs energy, and a lower one saves power.
costs_more='.results[1].energy_j > 1.2 * .results[0].energy_j'
succeeds warpclock sweep "$orbit" --arch a100 --vary sm.clock=1x,2x --json
json_holds "$costs_more"
succeeds warpclock sweep gemm m=512 n=512 k=512 --model --arch a100 --vary sm.clock=1x,2x --json
json_holds "$costs_more"
succeeds warpclock model "$orbit" --arch h100 --clock 990 --json
json_holds ".results | .[0].trust == \"what-if\" and ${watts}[0] < 95"

# What calibrate measured is trusted until a value of it changes.
succeeds warpclock calibrate --from "$REPOSITORY/validate/micro/results/h100-sxm.csv" -o mine.cfg
sed 's/^sm.count = 132;/sm.count = 200;/' mine.cfg >retyped.cfg
sed 's/ # checksum.*//' mine.cfg >first_release.cfg
echo 'base = "mine.cfg"; l2.size = "1 GiB";' >child.cfg
succeeds warpclock archs mine.cfg,first_release.cfg,retyped.cfg,child.cfg --json
json_holds '[.archs[].trust] == ["microbenchmarks", "microbenchmarks", "what-if", "what-if"]'

# A config of the first format needs no base, though keys have been added since.
succeeds warpclock archs "$REPOSITORY/tests/archs/version-1-whole.cfg" --json
json_holds '.archs[0].parameters | map_values(.value) | .["sm.barriers"] == "64" and .["pipes.dp4a_lanes"] == "64"'
refuses 2 'add up to more than 1' warpclock archs h100 --set power.sm_share=1
