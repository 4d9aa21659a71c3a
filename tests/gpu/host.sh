#!/bin/bash
# Streams, graphs, threads, processes, regions and bad endings.
# shellcheck source=tests/gpu/support.bash
source "$(dirname "$0")/support.bash"

# shellcheck disable=SC2016
forks_and_joins='.kernels as $k | $k[0].stream != $k[1].stream and $k[2].after == [$k[1].index]'
traces_alike plain streams
json_holds "$forks_and_joins"
json_holds '[.copies[] | [.bytes, .pinned]] == [[2048, false], [64, false], [1024, true], [1024, false]]'
traces_alike plain captured_graph
json_holds "$forks_and_joins and [.kernels[].graph_launch] == [1, 1, 1, 2, 2, 2]"
traces_alike plain built_graph
json_holds '(.kernels | length) == 11 and .untraced_kernels == 0'
traces_alike plain allocating_graph
json_holds '.untraced_kernels == 1'
traces_alike plain threads
json_holds '[.kernels | group_by(.stream)[] | length] == [5, 5, 5, 5]'
traces_alike plain reset bad_launch
json_holds '(.kernels | length) == 4 and .untraced_kernels == 0'

succeeds warpclock capture -o T.wct --measure --profile-from-start off -- scenarios-plain region
succeeds warpclock info --json T.wct
json_holds '[.kernels[].range] == ["step/layer 1", "step"] and all(.kernels[]; .measured_us > 0.1)'

succeeds warpclock capture -o T.wct --kernel comb --no-listing -- \
    sh -c 'scenarios-plain streams; scenarios-plain captured_graph'
succeeds warpclock info --json T.wct
json_holds '[.kernels[].name] == ["combine", "combine", "combine"]'
succeeds warpclock info --code T.wct
lacks stdout 'desc\['

succeeds warpclock capture -o T.wct --sample --measure -- scenarios-plain repeats
diff stdout <(scenarios-plain repeats) || fail "sampling changed the results"
succeeds warpclock info --verify --json T.wct
json_holds '[.kernels[].untraced_reason == null] == [true, true, false, false, true, true]'
json_holds '.kernels[5] | .weight > 2 and (.grid[0] * .weight | round) == 65536 and .measured_us > 1'

for ending in crash fault; do
    exits 1 warpclock capture -o T.wct -- scenarios-plain "$ending"
    contains stderr 'marked incomplete'
    succeeds warpclock info --verify --json T.wct
    json_holds '.complete == false and .kernels[0].warp_instructions > 0'
done

refuses 1 'launched no CUDA kernel' warpclock capture -o none.wct -- true
refuses 1 'no usable GPU' env CUDA_VISIBLE_DEVICES= warpclock capture -o none.wct -- true
exits 1 warpclock capture -o none.wct --kernel absent -- scenarios-plain streams
contains stderr 'no kernel matches'
[[ -z $(find . -name 'none.wct*') ]] || fail "a failed capture left files behind"
