#!/bin/bash
# The rules for PyTorch's operators: recorded samples of each, and calls that one sample alone cannot show.
source "$(dirname "$0")/../support/e2e.sh"
needs python3 cc

succeeds python3 "$REPOSITORY/tests/rules/compare.py" warpclock "$REPOSITORY/tests/rules/subset.jsonl.gz"
prints 'As recorded: [0-9]{3,} agree.* 0 disagree'

# event START DURATION NAME DIMS TYPES [VALUES]
event() {
    [[ $3 == *[.:]* ]] || set -- "$1" "$2" "aten::$3" "${@:4}"
    local category=cpu_op
    [[ $3 != Optimizer* ]] || category=user_annotation
    echo "{\"cat\": \"$category\", \"name\": \"$3\", \"tid\": 1, \"ts\": $1, \"dur\": $2," \
        "\"args\": {\"Input Dims\": $4, \"Input type\": $5${6:+, \"Concrete Inputs\": $6}}}"
}

# predicts JQ_CONDITION: of the operators for the events on stdin.
predicts() {
    jq -s . >profile.json
    succeeds warpclock model profile.json --arch h100 --json
    json_holds ".results[0] | .coverage as \$coverage | [.kernels[].operator] | $1"
}

# Each complex multiply-add is four real ones, and each element has 8 bytes.
complex='"c10::complex<float>"'
event 0 9 mm '[[64, 32], [32, 16]]' "[$complex, $complex]" |
    predicts '.[0] | .flops == 8 * 64 * 32 * 16 and .bytes == 8 * (64 * 32 + 32 * 16 + 64 * 16)'
for type in '"long int"' '"c10::Float4_e2m1fn_x2"' '"c10::qint8"' '"c10::Posit"'; do
    event 0 9 mm '[[64, 32], [32, 16]]' "[$type, $type]" | predicts "\$coverage == 0"
done

# Before PyTorch 2.1 a stride shows only in the next operator's sizes. Without one, the call is declined.
old_convolution() {
    event 0 9 convolution '[[8, 64, 56, 56], [128, 64, 3, 3], [], []]' '["float", "float", "", "ScalarList"]'
}
{ old_convolution && event 10 9 relu '[[8, 128, 28, 28]]' '["float"]'; } |
    predicts '.[0] | .flops == 2 * 8 * 128 * 28 * 28 * 64 * 9 and (.text | test("stride_h=2 stride_w=2"))'
old_convolution | predicts "\$coverage == 0"

# Before PyTorch 1.11 the children say which gradients were wanted.
for library in cudnn_convolution mkldnn_convolution cudnn_convolution_transpose; do
    sizes='[8, 64, 56, 56], [8, 128, 28, 28]'
    [[ $library != *transpose ]] || sizes='[8, 128, 28, 28], [8, 64, 56, 56]'
    {
        event 0 9 "${library}_backward" "[$sizes, [128, 64, 3, 3]]" '["float", "float", "float"]'
        event 1 5 "${library}_backward_weight" '[]' '[]'
    } | predicts 'length == 1 and (.[0] | .flops == 2 * 8 * 128 * 28 * 28 * 64 * 9 and (.text | test("^conv_wgrad")))'
done

# PyTorch records no sizes for a list of over 30 tensors. A stack's children still show them.
long_cat() {
    event "$1" 1 cat '[[], []]' '["TensorList", "Scalar"]' '["", "0"]'
}
{
    event 0 99 stack '[[], []]' '["TensorList", "Scalar"]' '["", "0"]'
    for i in {1..31}; do
        event $((2 * i)) 1 unsqueeze '[[1000], []]' '["c10::Half", "Scalar"]' '["", "0"]'
    done
    long_cat 70
} | predicts "\$coverage == 1 and map(.bytes) == [2 * 31 * 2000]"
{ event 0 9 relu '[[1000]]' '["float"]' && long_cat 10; } | predicts "\$coverage < 0.98"

# Two groups of an optimizer share the parameters. Adam reads four tensors and writes three.
list='"TensorList"'
{
    for i in {1..64}; do
        event $((2 * i)) 1 torch::autograd::AccumulateGrad '[[1000]]' '["float"]'
    done
    event 200 99 Optimizer.step '[]' '[]'
    for start in 210 220; do
        event $start 5 _fused_adam_ '[[], [], [], [], [], []]' "[$list, $list, $list, $list, $list, $list]" '[]'
    done
} | predicts 'map(.bytes) | add == 7 * 64 * 4000'

# The same sizes as keys. With causal=1 the last query sees every key, and with top_left=1 query i sees i + 1.
operator_holds() {
    succeeds warpclock model "${@:2}" --arch h100 --json
    json_holds ".results[0].kernels[0].operator | $1"
}
attention=(attention heads=1 head_dim=64 dtype=bf16)
operator_holds '.flops == 4 * 64 * (7 + 8 + 9 + 10)' "${attention[@]}" seq_q=4 seq_kv=10 causal=1
operator_holds '.flops == 4 * 64 * (1 + 2 + 3 + 4) and .bytes == 4 * 4 * 128' "${attention[@]}" seq_q=4 seq_kv=10 top_left=1
operator_holds '.flops == 4 * 64 * (1 + 2 + 2 + 2)' "${attention[@]}" seq_q=4 seq_kv=2 top_left=1
operator_holds '.flops == 2 * 16 * (64 + 32) and .bytes == 2 * 4 * (128 + 64) + 32' "${attention[@]}" seq=4 value_dim=32 \
    bias_bytes=32
operator_holds '.flops == 2 * 4 * 8 * 27 * 4 * 6 * 6' conv channels=4 filters=8 height=8 filter=3 depth=9 filter_d=3 stride_d=2

# A bias of 2 GiB takes at least 640 us to read at the H100's 3.35 TB/s, and dropout takes time too.
attention=(attention batch=8 heads=32 head_dim=16 seq=2048 dtype=bf16)
succeeds warpclock model "${attention[@]}" bias_bytes=2147483648 --arch h100 --json
json_holds '.results[0].kernels[0].bounds_us.dram > 640'
plain_us=$(warpclock model "${attention[@]}" --arch h100 --json | jq '.results[0].time_us')
succeeds warpclock model "${attention[@]}" dropout=1 --arch h100 --json
json_holds ".results[0].time_us > 1.05 * $plain_us"
