#!/bin/bash
# The sim and diff commands: their formats, several GPUs, and bad input.
source "$(dirname "$0")/../support/e2e.sh"
source "$REPOSITORY/tests/support/traces.sh"

copy_trace dense.wct dense 200 4
copy_trace sparse.wct sparse 200 128
copy_trace roomy.wct roomy 4 4 100000

succeeds warpclock sim sparse.wct --arch H100 --lines
prints '^h100-sxm: '
prints '^  Why +Limited by '
prints ':7 .*32\.0 sectors a request'
prints ':8 +[0-9]+% +long_scoreboard'
succeeds warpclock sim sparse.wct --arch h100 --set l2.size=25MB --cache cold --lines --json
json_holds '.schema == 1 and (.results | length) == 1 and .results[0].set == {"l2.size": "25MB"}'
json_holds '.results[0] | .arch == "h100-sxm" and .trust == "what-if" and .energy_j > 0 and .time_us == .kernels[0].time_us'
json_holds '.results[0].kernels[0] | .warp_instructions == 800 and .method == "sim" and .counters["dram__bytes_read.sum"] >= 200 * 32 * 32'
json_holds '.results[0].lines | map([.line, .warp_instructions, .sectors]) == [[7, 200, 6400], [8, 200, 0], [9, 400, 800]]'
json_holds '.results[0] | ([.lines[].stall_cycles.long_scoreboard] | add) == .kernels[0].counters["smsp__warps_issue_stalled_long_scoreboard.sum"]'

# A chosen kernel finds what those before it leave in L2, if the GPU can run them.
step=$REPOSITORY/traces/corpus/steps/gpt2_decoding_1x512.wct
succeeds warpclock sim "$step" --arch h100 --kernel layer_norm --json
json_holds '.results[0].notes | all(test("not chosen") | not)'
succeeds warpclock sim "$step" --arch a100 --kernel layer_norm --json
json_holds '.results[0].notes | any(test("not chosen"))'

# Watching changes nothing, and neither do threads.
succeeds warpclock sim sparse.wct --arch t4,v100,k40 --csv --threads 1
mv stdout alone.csv
succeeds warpclock sim sparse.wct --arch t4,v100,k40 --csv --threads 3 --html page.html --timeline timeline.json
cmp stdout alone.csv

# A comparison of many GPUs keeps only their totals, and shows the same rows as one that keeps everything.
succeeds warpclock model "$REPOSITORY/examples/pytorch/profile.json.gz" --arch all
mv stdout totals.txt
succeeds warpclock model "$REPOSITORY/examples/pytorch/profile.json.gz" --arch all --timeline timeline.json
cmp stdout totals.txt

# A card that cannot hold a block does not stop the others.
succeeds warpclock sim roomy.wct --arch all --json
json_holds '.results | length >= 34 and all((.time_us == null) == (.error != null))'
json_holds '[.results[] | select(.arch == "gtx480" or .arch == "a100-sxm-80gb") | .time_us != null] == [false, true]'
succeeds warpclock sim roomy.wct --arch t4,h100
prints '^t4 +cannot run'
prints '^h100-sxm .* measured'
prints '^Not on t4: .*shared memory'
refuses 1 'shared memory' warpclock sim roomy.wct --arch t4
exits 1 warpclock sim roomy.wct --arch t4 --json
json_holds '.results[0] | .time_us == null and (.error | test("shared memory"))'
exits 1 warpclock diff roomy.wct --arch h100,t4 --csv
prints '^t4,.*,failed,'
contains stderr 'roomy.wct on t4: '

# A long run says so at once.
exec {said}< <(exec warpclock sim "$REPOSITORY/traces/corpus/steps/gpt2_training_2x512.wct" --arch h100 2>&1)
read -r -t 15 -u "$said" line || true
kill $!
[[ $line == *'long run; --fast'* ]] || fail "--fast was not suggested: $line"

succeeds warpclock sim kernel.trace --arch h100 --pipeline
prints '^  warp [0-9]+ +G=+$'
prints '^ +[0-9]+ +FMUL.*:8 +[0-9]+ for long_scoreboard'
succeeds warpclock sim kernel.trace --arch h100 --from-cycle 1000000
prints 'issues nothing'

succeeds warpclock diff sparse.wct dense.wct --arch t4
prints '^B is [0-9.]+ times as fast as A'
prints '^Sectors a load +32\.0 +4\.0 +-87\.5%'
lacks stdout 'Sectors a store'
succeeds warpclock diff sparse.wct --arch h100,k40
prints 'times as slow'
succeeds warpclock diff sparse.wct sparse.wct --arch t4
prints '^B is as fast as A'
succeeds warpclock diff sparse.wct --arch t4 --set dram.bandwidth=0.01x --json --html page.html
json_holds '[.results[].set] == [{}, {"dram.bandwidth": "3.2 GB/s"}]'
json_holds '.differences[] | select(.kind == "bound" and .label == "DRAM bandwidth") | .b / .a | . > 99 and . < 101'
contains page.html '<h1>B is [0-9.]+ times as slow as A'
succeeds warpclock diff gemm m=4096 n=4096 k=4096 dtype=fp16 --model --arch t4,h100
prints 'times as fast'
refuses 2 'two traces and one GPU' warpclock diff sparse.wct --arch h100

# Two sources are two programs.
if command -v nvcc >/dev/null && [[ -f $BUILD/libwarpclock-runtime.so ]]; then
    program='__global__ void fill(int *to) { to[threadIdx.x * STRIDE + OFFSET] = 1; }
        int main() { int *to; cudaMalloc(&to, 4096); fill<<<1, 32>>>(to); return cudaDeviceSynchronize(); }'
    echo "${program/STRIDE/32}" >a.cu
    echo "${program/STRIDE/1}" >b.cu
    succeeds warpclock diff a.cu b.cu -DOFFSET=0 --arch t4
    prints '^Sectors a store +32\.0 +4\.0'
fi

head -c 300 dense.wct >cut.wct
echo 'some other file, of more than a few bytes' >foreign.wct
refuses 1 'cut.wct.*; ' warpclock sim cut.wct --arch h100
refuses 1 'foreign.wct.*; ' warpclock sim foreign.wct --arch h100
gzip --keep dense.wct
refuses 1 'unpack it with gunzip' warpclock model dense.wct.gz --arch h100
echo '[]' >profile.json
refuses 2 "use 'warpclock model'" warpclock sim profile.json --arch h100
refuses 1 'absent.wct.*; ' warpclock sim absent.wct --arch h100
refuses 1 "h1000.*; " warpclock sim dense.wct --arch h1000
refuses 2 'did you mean l2.size' warpclock sim dense.wct --arch h100 --set l2.sise=1MiB
refuses 2 'out of range; give 1 to' warpclock sim dense.wct --arch h100 --set sm.count=0
refuses 2 'choose program, warm or cold' warpclock sim dense.wct --arch h100 --cache hot
refuses 2 'one trace at a time' warpclock sim dense.wct sparse.wct --arch h100
refuses 1 'no kernel matches.*dense' warpclock sim dense.wct --arch h100 --kernel absent
refuses 1 'cannot write no/page.html' warpclock sim dense.wct --arch h100 --html no/page.html
refuses 1 'cannot write /dev/full' warpclock sim dense.wct --arch h100 --timeline /dev/full
exits 1 bash -c 'warpclock sim dense.wct --arch h100 --json >/dev/full'
contains stderr 'cannot write the results'

# Neither a failure nor a full disk touches the file that was there.
echo old >kept.html
exits 1 warpclock sim roomy.wct --arch t4 --html kept.html
refuses 1 'cannot write .*kept.html' bash -c 'trap "" XFSZ; ulimit -f 1; exec warpclock sim dense.wct --arch t4 --html kept.html'
[[ $(cat kept.html*) == old ]] || fail "kept.html was damaged, or a part was left beside it"
refuses 1 'cannot write /dev/full' warpclock sim dense.wct --arch t4 --html kept.html --timeline /dev/full
[[ $(cat kept.html*) == old ]] || fail "one file was replaced although the other failed"
ln -s dense.wct link.html
echo 'base = "t4";' >mine.cfg
refuses 2 'would overwrite dense.wct' warpclock sim dense.wct --arch t4 --html link.html
refuses 2 'would overwrite mine.cfg' warpclock model dense.wct --arch t4,mine.cfg --timeline mine.cfg
refuses 2 'would overwrite same' warpclock sim dense.wct --arch t4 --html same --timeline same
refuses 2 'would overwrite mine.cfg' warpclock calibrate --from readings.csv --base mine.cfg -o ./mine.cfg
refuses 2 'would overwrite kernel.trace' warpclock import kernel.trace -o kernel.trace

# A reader that has left does not cost the page.
warpclock sim dense.wct --arch all --json --html kept.html | true || true
contains kept.html '</html>'
