#!/bin/bash
# The key that a limiter names is one that shortens its bound.
source "$(dirname "$0")/../support/e2e.sh"
plain=$REPOSITORY/traces/corpus/plain

# binds KEY COMMAND...: the command names KEY, or with "any" some key, and improving that key shortens the bound.
binds() {
    local expected=$1 key limiter before_us factor=2x
    shift
    warpclock "$@" --threads 1 --json >before.json
    read -r key limiter < <(jq -r '.results[0].kernels[0] | "\(.limiter_key) \(.limiter)"' before.json)
    [[ $expected == any || $key == "$expected" ]] || fail "$*: $key binds, not $expected"
    [[ $key != null ]] || { [[ $limiter == latency ]] && return; } || fail "$*: $limiter has no key"
    [[ $key != *latency && $key != *interval ]] || factor=0.5x
    local bound=".results[0].kernels[0] | (.bounds_us.$limiter // .time_us)"
    before_us=$(jq "$bound" before.json)
    succeeds warpclock "$@" --set "$key=$factor" --threads 1 --json
    json_holds "$bound < 0.97 * $before_us"
}

binds l2.link_bandwidth sim "$plain/read_36mb.wct" --arch h100 --set dram.bandwidth=4x
binds dram.bandwidth sim "$plain/vector_add_5mb.wct" --arch t4
binds l2.write_bandwidth sim "$plain/vector_add_5mb.wct" --arch h100 --set l2.write_bandwidth=0.02x
binds l2.request_rate sim "$plain/vector_add_5mb.wct" --arch h100 --set l2.request_rate=0.02x
binds l2.bandwidth sim "$plain/vector_add_5mb.wct" --arch h100 --set l2.bandwidth=0.02x
binds interconnect.gpc_read sim "$plain/vector_add_5mb.wct" --arch h100 --set interconnect.gpc_read=0.02x
binds interconnect.sm_requests sim "$plain/vector_add_5mb.wct" --arch h100 --set interconnect.sm_requests=0.02x
binds l1.bandwidth sim "$plain/vector_add_5mb.wct" --arch h100 --set l1.bandwidth=4
for engine in sim model; do
    binds l2.atomic_interval "$engine" "$plain/histogram_global_256_bins.wct" --arch a100
    binds l2.float_atomic_interval "$engine" "$plain/atomic_float_one_address.wct" --arch h100
    binds launch.block_interval "$engine" "$plain/vector_add_one_warp_blocks.wct" --arch h100
    binds shared.banks "$engine" "$plain/transpose_conflicts_2048.wct" --arch h100
    binds pipes.fp64.lanes "$engine" "$plain/dot_fp64_one_block.wct" --arch h100 --set pipes.fp64.lanes=1
done
binds tensor.bf16 model gemm m=4096 n=4096 k=4096 dtype=bf16 --arch a100
binds pipes.dp4a_lanes model gemm m=4096 n=4096 k=4096 dtype=int8 --arch v100 --set pipes.dp4a_lanes=16
binds power.limit model gemm m=8192 n=8192 k=8192 dtype=fp16 --arch t4
binds launch.latency model softmax rows=1 cols=32 --arch k40 --set launch.latency=10us

# Drawn cases. The generator is written out, since bash's own differs between its versions.
seed=1
draw() {
    seed=$(((seed * 1103515245 + 12345) % 2147483648))
    drawn=${*:$((seed / 65536 % $# + 1)):1}
}
for _ in {1..20}; do
    draw k40 gtx980 p4 p100 v100 t4 a100 a40 l4 h100-pcie h100 h200 && card=$drawn
    draw "$plain"/*.wct && binds any model "$drawn" --arch "$card"
    draw 64 1024 8192 && rows=$drawn
    draw "gemm m=$rows n=4096 k=1024" "layernorm rows=$rows cols=4096" "transpose rows=$rows cols=2048"
    read -ra operator <<<"$drawn"
    draw fp32 fp16 fp64 && binds any model "${operator[@]}" "dtype=$drawn" --arch "$card"
done

# A guess that binds is named as one, for one card or several.
succeeds warpclock model "$plain/histogram_global_256_bins.wct" --arch h100,t4 --json
json_holds '[.results[].kernels[0].explanation | test("l2.atomic_interval .* only an estimate")] == [false, true]'
succeeds warpclock sim "$plain/histogram_global_256_bins.wct" --arch h100,t4
prints 'for t4: .*l2.atomic_interval, which is only an estimate'
succeeds warpclock model gemm m=8192 n=8192 k=8192 dtype=fp16 --arch t4 --set sm.count=2x
prints 'static power is 40 W in place of 27 W'
