#!/bin/bash
# warpclock model on operators, tables, PyTorch profiles and traces.
source "$(dirname "$0")/../support/e2e.sh"

# An H100 took 173.5 us for this product: validate/measurements/h100-sxm/library.times.csv.
succeeds warpclock model gemm m=4096 n=4096 k=4096 dtype=bf16 --arch h100 --json
json_holds '.results[0] | (.time_us / 173.5 - 1 | fabs) < 0.12 and .energy_j > 0 and (.kernels[0] |
    .method == "model" and .limiter == "tensor" and .operator.flops == 2 * 4096 * 4096 * 4096)'
json_holds '.results[0].kernels[0] | (.power_w - 700 | fabs) < 1 and .sustained_us > 1.05 * .time_us'
succeeds warpclock model gemm m=4096 n=4096 k=4096 dtype=bf16 --arch all
prints '^tpu-v4 .* us .*J '
prints '^xeon-8480 '
prints '^Not on t4: .*bf16.*fp16'
succeeds warpclock model conv batch=32 channels=64 height=56 filters=64 filter=3 pad=1 groups=64 --arch a100 --html page.html
prints 'Roofline .*memory-bound'
lacks page.html '\bnan\b'
succeeds warpclock model elementwise cols=10000000000 --arch t4
prints 'do not fit in the card.s 16 GiB'

refuses 2 "unknown operator 'gem'; give one of gemm" warpclock model gem m=1 --arch h100
refuses 2 "unknown data type 'fp7'" warpclock model gemm m=1 n=1 k=1 dtype=fp7 --arch h100
refuses 2 'gemm needs k' warpclock model gemm m=1 n=1 --arch h100
refuses 2 "gemm takes no 'rows'" warpclock model gemm rows=1 --arch h100
for size in 0 -4 1.5 99999999999999999999 many; do
    refuses 2 "m is '$size'; give a whole number" warpclock model gemm m=$size n=1 k=1 --arch h100
done
refuses 2 'over 1 PiB' warpclock model gemm m=4294967296 n=4294967296 k=1 --arch h100
refuses 2 'does not divide heads' warpclock model attention heads=6 kv_heads=4 head_dim=64 seq=8 --arch h100
refuses 1 'cannot multiply fp8' warpclock model gemm m=8 n=8 k=8 dtype=fp8 --arch a100

# A table gives the same operators however it was saved.
printf 'op,dtype,m,n,k,rows,cols,timing\ngemm,fp16,4096,512,64,,,\nsoftmax,fp32,,,,128,2048,events\n' >plain.csv
printf '\xef\xbb\xbfMy shapes;;\r\n\r\nOp;DType;M;N;K;Rows;Cols;Timing;Remark\r\nGEMM;FP16;"4.096";512,0; 64 ;;;;"a;b"\r\n;;;;;;;;\r\nsoftmax;fp32;;;;128;2 048;events;' >sheet.csv
for table in plain.csv sheet.csv; do
    succeeds warpclock model $table --arch a100 --json
    json_holds '.results[0] | [.kernels[].name] == ["gemm m=4096 n=512 k=64 dtype=fp16", "softmax rows=128 cols=2048 dtype=fp32"]
        and .kernels[0].operator.overhead_us == 0 and .kernels[1].operator.overhead_us > 5 and (.notes[0] | test("timing=events"))'
done
printf 'op,cols,time_us\nreduce,8,"1,500.25"\nreduce,8,"1,500"\nreduce,8,"2,5"\n' >commas.csv
printf 'op;cols;time_us\nreduce;8;1.500,25\nreduce;8;1 500\nreduce;8;2,500\n' >semicolons.csv
for table in commas.csv semicolons.csv; do
    succeeds warpclock model $table --arch a100 --json
    json_holds '[.results[0].kernels[].measured_us] == [1500.25, 1500, 2.5]'
done
printf 'op,Data type,m,n,k,batch size,flops,time_us\ngemm,fp16,8,8,8,4,1024,3\n' >unknown.csv
succeeds warpclock model unknown.csv --arch a100,h100
prints "Ignored columns: 'Data type', 'batch size'\."
printf 'op,m,n,k\r\ngemm,1,1,1\r\n\r\ngemm,1,0,1\r\n' >zero.csv
refuses 1 "zero.csv, row 4: n is '0'" warpclock model zero.csv --arch a100
printf 'op,m,n,k\ngemm,1.000,1,1\n' >unclear.csv
refuses 1 'may be thousands' warpclock model unclear.csv --arch a100
printf 'op,cols,remark\nreduce,8,"open\nreduce,16,\n' >open.csv
refuses 1 'open.csv, row 2: a quote is stray or never closed' warpclock model open.csv --arch a100
echo m,n,k >headless.csv
refuses 1 'no column headed op' warpclock model headless.csv --arch a100

# Four layers have four products each, and the head one; the backward pass has two for each.
steps=$REPOSITORY/validate/model/data/steps
succeeds warpclock model "$steps/gpt_training_bf16.json.gz" --arch h100 --json
json_holds '.results[0] | [.kernels[] | select(.operator.text | startswith("gemm")) | .range] | group_by(.) | map(length) == [34, 17]'
json_holds '.results[0] | .wall_us > .time_us and .fusion_saving_us > 0 and ([.kernels[] | select(.range == "optimizer")] | length == 8)'
# With dropout a CPU runs attention as loose operators, and a GPU as one in each direction.
gzip -dc "$steps/encoder_training_fp32.json.gz" >encoder.json
succeeds warpclock model encoder.json dtype=fp16 --arch v100 --json
json_holds '[.results[0].kernels[].operator.text] | map(select(startswith("attention"))) | length == 6 and all(endswith("fp16"))'
succeeds warpclock model "$steps/resnet50_training_fp32.json.gz" --arch a100 --json
json_holds '[.results[0].kernels[].operator.text] | map(select(startswith("conv "))) | length == 53 and all(endswith("tf32"))'

jq 'walk(if type == "number" then tostring else . end)' encoder.json >quoted.json
succeeds warpclock model quoted.json --arch h100 --json
json_holds ".results[0].time_us == $(warpclock model encoder.json --arch h100 --json | jq '.results[0].time_us')"
sed 's/aten::gelu_backward/aten::mystery/' encoder.json >unknown.json
succeeds warpclock model unknown.json --arch h100
prints 'could not be modelled.* aten::mystery \(3 calls, [0-9.]+ MB\)'
sed 's/"Input Dims"/"Unknown"/' encoder.json >shapeless.json
refuses 1 'has no shapes; .*record_shapes=True' warpclock model shapeless.json --arch h100
head -c 100000 encoder.json >cut.json
refuses 1 'cut.json is not whole JSON' warpclock model cut.json --arch h100
head -c 20000 "$steps/gpt_training_bf16.json.gz" >cut.json.gz
refuses 1 'cannot read cut.json.gz' warpclock model cut.json.gz --arch h100
echo '{"traceEvents": []}' >empty.json
refuses 1 'no PyTorch operator' warpclock model empty.json --arch h100

trace=$REPOSITORY/traces/corpus/plain/vector_add_120mb.wct
simulated=$(warpclock sim "$trace" --arch h100 --json | jq '.results[0].time_us')
succeeds warpclock model "$trace" --arch h100 --json
json_holds ".results[0] | (.time_us / $simulated - 1 | fabs) < 0.15 and .kernels[0].limiter == \"dram\""
refuses 1 'emit_nvtx' warpclock model "$trace" --arch h100 --ops
refuses 1 'cannot run CUDA kernels' warpclock model "$trace" --arch tpu-v4

# Whole steps stay near what the H100 measured, and so do the public operators where they are at hand.
succeeds warpclock validate --model --no-refit --json
json_holds '[.steps[].error_percent | fabs] | length == 16 and add / length < 10'
if [[ -d ${WARPCLOCK_DATA:-}/measurements/ops ]]; then
    json_holds '.operators | map(select(.gpu == "all") | {(.op): .mape_percent}) | add |
        .gemm < 13 and .conv < 20 and .attention < 10 and .softmax < 12 and .layernorm < 9'
fi
