#!/bin/bash
# A profile's total accounts for all of its work, and says so where it cannot.
source "$(dirname "$0")/../support/e2e.sh"
gpu=$REPOSITORY/tests/profiles/h200 cpu=$REPOSITORY/tests/profiles/cpu
invent() { python3 "$REPOSITORY/tests/profiles/invent.py" "$@"; }

# Every recorded microsecond is in the result once, however it was linked. On its own card, scaling changes nothing.
for profile in "$gpu"/*.json.gz; do
    recorded_us=$(gzip -dc "$profile" | jq '[.traceEvents[] | select(.cat // "" | test("^(kernel|gpu_mem)")) | .dur] | add')
    succeeds warpclock model "$profile" --arch h200 --json
    json_holds ".results[0] | ([.kernels[], .copies[] | .measured_us] | add / $recorded_us - 1 | fabs) < 1e-9"
    # shellcheck disable=SC2016 # jq's own variable
    json_holds '.results[0] | [.kernels[] | select(.method == "scaled")] as $scaled |
        ($scaled | all(.time_us / .measured_us - 1 | fabs < 1e-9)) and
        (.coverage - 1 + ([$scaled[].time_us] | add // 0) / .time_us | fabs) < 1e-9'
done
for seed in {1..12}; do
    invent links "$seed" >links.json
    succeeds warpclock model links.json --arch h100 --json
    json_holds "[.results[0].kernels | group_by(.method)[] | map(.measured_us) | add] ==
        $(jq -c '[("product", "other") as $name | [.traceEvents[] | select(.name == $name) | .dur] | add]' links.json)"
done

# The headline of every report says that a total is scaled, and no error is claimed for it.
succeeds warpclock model "$gpu/graph.json.gz" --arch h200 --html page.html --timeline timeline.json
prints '^[0-9.]+ us, scaled total: 99.[0-9]% is scaled from recorded times'
lacks stdout 'error [-+]'
contains page.html '<h1>.*\(scaled\)'
contains timeline.json 'scaled total'
succeeds warpclock model "$gpu/graph.json.gz" --arch all
prints '^t4 +[0-9.]+ ms \(scaled\)'
succeeds warpclock model "$gpu/graph.json.gz" --arch h200 --csv
contains stdout ',0.00[0-9]+,scaled,true'
succeeds warpclock diff "$gpu/graph.json.gz" --model --arch a100,h200 --html page.html
prints 'times as fast as A \(scaled totals\)'
succeeds warpclock sweep "$gpu/graph.json.gz" --model --arch h200 --vary dram.bandwidth=0.5x,1x --state state --html page.html
prints ' us \(scaled\) +1.00x'
contains page.html 'scaled total'
exits 1 warpclock model "$gpu/graph.json.gz" --arch h200 --strict --json
contains stderr 'strict: .* has a scaled total'
json_holds '.results[0] | .total == "scaled" and .time_us > 300'
succeeds warpclock model "$gpu/eager.json.gz" --arch h200 --strict
prints 'on NVIDIA H200, error [-+]'

# A streaming kernel follows the bandwidth, 4.8 to 2.0 TB/s; a collective keeps its time.
succeeds warpclock model "$gpu/bare_triton.json.gz" --arch a100 --json
json_holds '.results[0].kernels[0] | .method == "scaled" and .limiter == null and (.time_us / .measured_us / 2.36 - 1 | fabs) < 0.1'
succeeds warpclock model "$gpu/collective.json.gz" --arch t4 --json
json_holds '.results[0].kernels[0] | .time_us == .measured_us'

# An error needs a known card's measurement.
for name in '[]' '[{"name": "NVIDIA B200"}]'; do
    gzip -dc "$gpu/eager.json.gz" | jq ".deviceProperties = $name" >stranger.json
    succeeds warpclock model stranger.json --arch h200
    lacks stdout '[Ee]rror'
done
printf 'base = "h200";\nsm = { count = 66; };\n' >half.cfg
succeeds warpclock model "$gpu/eager.json.gz" --arch half.cfg
lacks stdout '[Ee]rror'

# What ran on the host is no GPU work, and a copy is no kernel. The recorded kernels say where TF32 was allowed.
succeeds warpclock model "$gpu/host_work.json.gz" --arch h200 --json
json_holds '.results[0] | (.kernels | length == 1) and [.copies[] | .kind, .bytes] == ["host_to_device", 16777216, "device_to_host", 16777216]'
succeeds warpclock model "$gpu/products.json.gz" --arch a100 --json
json_holds '[.results[0].kernels[].operator.text | scan("dtype=(.*)")[0]] == ["fp32", "fp32", "tf32", "tf32"]'

succeeds warpclock model "$gpu/three_steps.json.gz" --arch h200 --json
json_holds ".results[0] | .steps == 3 and (.step_time_us - $(warpclock model "$gpu/eager.json.gz" --arch h200 --json | jq '.results[0].time_us') | fabs) < 1e-6"
succeeds warpclock model "$gpu/three_steps.json.gz" --arch h200
prints "^One step .* 3 steps"

# In a CPU's profile, an operator with no rule weighs as its bytes do, whatever time the CPU took. 2 GB take 0.6 ms.
invent unknown 1000000000 1 >large.json
succeeds warpclock model large.json --arch h100 --json
json_holds '.results[0] | .total == "partial" and .coverage < 0.3 and (.kernels[1] | .method == "bounded" and .time_us > 597)'
invent unknown 1000 1000000 >small.json
succeeds warpclock model small.json --arch h100 --strict
for profile in compiled cat_of_31; do
    exits 1 warpclock model "$cpu/$profile.json" --arch a100 --strict
    prints 'partial total: work of unknown size is left out'
done
succeeds warpclock model "$cpu/fake_cast.json" --arch h100 --json
json_holds '.results[0] | .coverage == 1 and ([.kernels[].operator.bytes] | add) > 8192 * 8192 * (2 + 4 + 2 + 2)'
succeeds warpclock model "$cpu/padded_encoder.json.gz" --arch h100 --json
json_holds '[.results[0].kernels[].operator.flops] | add / 850e6 - 1 | fabs < 0.1'
refuses 1 'record without with_stack' warpclock model "$cpu/stack_control_byte.json" --arch h100

# A card that cannot hold the tensors is not ranked. Weights count once, however many tokens use them.
succeeds warpclock model "$cpu/too_big.json.gz" --arch l4,a100,h100 --html page.html
prints '^l4 +does not fit +data sheets'
prints '^a100-sxm-80gb .* 1.00x'
lacks page.html 'fastest here is NVIDIA L4'
for entry in embedding none; do
    invent decoder 32 20 $entry >decoder.json
    succeeds warpclock model decoder.json --arch gtx980,t4,a40 --json
    json_holds '[.results[2].fits, (.results[2].peak_memory_bytes / 13.3e9 - 1 | fabs < 0.02)] == [true, true]'
    json_holds '.results[1].fits != false'
done
invent decoder 80 3 embedding >decoder.json
succeeds warpclock model decoder.json --arch l4 --json
json_holds '.results[0].fits == false'
succeeds warpclock model "$gpu/memory.json.gz" --arch h200 --json
json_holds ".results[0].peak_memory_bytes == $(gzip -dc "$gpu/memory.json.gz" | jq '[.traceEvents[].args."Total Allocated"] | max')"

# A graph that is launched within an operator is no part of it.
gzip -dc "$gpu/graph.json.gz" | jq '.traceEvents += [.traceEvents[] | select(.name == "cudaGraphLaunch") | .cat = "cpu_op" |
    .name = "aten::mm" | .ts -= 1 | .dur += 2 | .args = {"Input Dims": [[8, 8], [8, 8]], "Input type": ["float", "float"]}]' >within.json
succeeds warpclock model within.json --arch h200 --json
json_holds '.results[0] | .total == "scaled" and .time_us > 300'

# vmap records the shapes of one sample, of 64 here, and a sparse tensor does not record its size.
succeeds warpclock model "$cpu/vmap.json.gz" --arch h100 --json --strict
json_holds '[.results[0].kernels[].operator.flops] == [64 * 2 * 1024 * 1024 * 1024]'
exits 1 warpclock model "$cpu/sparse_product.json.gz" --arch h100 --strict
prints 'left out: .*sparse'
