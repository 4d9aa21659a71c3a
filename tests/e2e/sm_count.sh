#!/bin/bash
# Bundled traces on other counts of SMs, and a seeded draw of them on GPUs with more of something.
source "$(dirname "$0")/../support/e2e.sh"
corpus=$REPOSITORY/traces/corpus

# A persistent GEMM. The H100 PCIe's data sheet gives it 114/132 of the SMs at 1755/1980 of the clock: 0.77.
for command in sim model "sim --fast"; do
    # shellcheck disable=SC2086 # the command may have an option
    succeeds warpclock $command "$corpus/library/gemm_bf16_bias_4096x3072x1024.wct" --arch h100,h100-pcie --json
    json_holds '.results | .[0].time_us / .[1].time_us | . > 0.68 and . < 0.82'
    json_holds '.results | map(.notes | any(test("sized for the traced GPU.s 132 SMs"))) == [false, true]'
    json_holds '.results | map(.kernels[0].warp_instructions) | .[0] == .[1]'
done

# One tile for each block, in clusters: further SMs can do nothing for it, and nothing against it.
succeeds warpclock sweep "$corpus/library/gemm_fp16_512x3072x768.wct" --arch h100 --vary sm.count=132,144,200 --json
json_holds '.results | map(.time_us) | max / min < 1.03'

# 264 blocks that each do a fixed amount of work, and 128 that do.
for trace in plain/switch_eight_ways plain/hash_table_probe; do
    succeeds warpclock model "$corpus/$trace.wct" --arch h100-pcie --json
    json_holds '.results[0].notes | any(test("sized for")) | not'
done

# Each block reads 48 KiB twice. Eight on each of 146 SMs hold 55 MiB of it, and on 24 SMs 9 MiB.
succeeds warpclock sweep "$corpus/unseen/quantize_9600_rows.wct" --arch h100 --vary sm.count=24,146 --json
json_holds '.results | map(.notes | any(test("read their data again"))) == [false, true]'

# Misses that wait for room in a small L1 took 33 us on the H100. A slight change of the clock cannot move that far.
succeeds warpclock sweep "$corpus/curves/bandwidth_by_carveout_196.wct" --arch h100 --vary sm.clock=0.99x,1x,1.01x --json
json_holds '.results | all(.time_us > 29 and .time_us < 37)'

# The draw is among the traces that are quick to replay.
RANDOM=4
quick=()
mapfile -t traces < <(printf '%s\n' "$corpus"/{library,plain}/*.wct | LC_ALL=C sort)
while ((${#quick[@]} < 4)); do
    trace=${traces[RANDOM % ${#traces[@]}]}
    succeeds warpclock info "$trace"
    ! grep -Eq '^warp instructions +[0-9]{1,3},[0-9]{3}$' stdout || quick+=("$trace")
done
WARPCLOCK=warpclock succeeds "$REPOSITORY/validate/scripts/more-hardware.sh" "${quick[@]}"
prints '^40 comparisons'
