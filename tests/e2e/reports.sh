#!/bin/bash
# Pages and timelines, and that a kernel's name stays text in every format.
source "$(dirname "$0")/../support/e2e.sh"
source "$REPOSITORY/tests/support/traces.sh"

copy_trace t.wct "$HOSTILE_NAME" 300 128
succeeds warpclock sim t.wct --arch t4,l4 --html page.html --timeline timeline.json --json
name=$HOSTILE_NAME json_holds '.results[0].kernels[0].name == env.name'
for heading in 'GPUs side by side' 'Least time' 'What warps spend' 'Where the bytes go' 'Blocks that fit' Roofline \
    'another L2' 'By source line' 'By instruction' '32.0 sectors a request' 'Scattered accesses.*load takes 32.0 sectors, above all at .*:7' '<h1>.* takes .* on NVIDIA'; do
    contains page.html "$heading"
done
lacks page.html '<script|https?:|src=|\bnan\b|\binf\b'
contains page.html '&#60;script&#62;'

# Every block lies within its kernel, and no two share a track at once.
cp timeline.json stdout
json_holds '[.traceEvents[] | select(.cat == "block")] | length == 600'
# shellcheck disable=SC2016
json_holds '(.traceEvents[] | select(.cat == "kernel" and .pid == 1)) as $kernel |
    [.traceEvents[] | select(.cat == "block" and .pid == 2)] | all(.ts >= $kernel.ts and .ts + .dur <= $kernel.ts + $kernel.dur + 1e-6)'
apart='[.traceEvents[] | select(.ph == "X") | .ts |= (. * 1000 | round) | .dur |= (. * 1000 | round)] |
    group_by([.pid, .tid]) | all([.[:-1], .[1:]] | transpose | all(.[0].ts + .[0].dur <= .[1].ts))'
json_holds "$apart"

# Neither do kernels of one stream that follow each other at once, when their times are rounded.
succeeds warpclock sim "$REPOSITORY/traces/corpus/steps/gpt2_decoding_1x512.wct" --arch h100 --fast --kernel 'splitK' \
    --timeline timeline.json
cp timeline.json stdout
json_holds "$apart"

succeeds warpclock sim t.wct --arch t4 --csv
prints "^t4,[\"]*,\"'=</title><script>alert\(\"\"x\"\"\)"

many_kernels_trace many.wct 60
succeeds warpclock sim many.wct --arch t4 --html page.html
prints '^and 20 more'
[[ $(grep -c '<details' page.html) == 20 && $(grep -c "<td class='text'.*kernel_number" page.html) == 60 ]] ||
    fail "the page should list 60 kernels, and explain 20"

# Every kind of page keeps a name as text.
cp t.wct '<script>.wct'
for command in 'diff --arch t4,l4' 'model --arch t4' 'sweep --arch t4 --vary sm.count=1,2' 'sweep --arch t4 --model --sensitivity'; do
    # shellcheck disable=SC2086 # several words
    succeeds warpclock $command '<script>.wct' --html page.html
    lacks page.html '<script|\bnan\b|\binf\b'
    contains page.html '&#60;script&#62;.wct'
done

# 2 * 1024^3 FLOP on three matrices of 2 MiB, of which the result may stay in L2: 341 to 512 a byte.
succeeds warpclock model gemm m=1024 n=1024 k=1024 dtype=fp16 --arch t4 --cache cold --html page.html
contains page.html 'TFLOP/s at (3[4-9]|4[0-9]|5[01])[0-9] a byte'
lacks page.html 'hits|issuing|Occupancy'

# A kernel with no arithmetic has a roofline too, and a bundled trace finds its source from any folder.
small=(--arch h100 --set sm.count=8 --fast)
succeeds warpclock sim "$REPOSITORY/traces/corpus/plain/transpose_padded_1024.wct" "${small[@]}" --html page.html
contains page.html '>instruction issue</text>'
contains page.html '>    __syncthreads\(\);'

# Source text stays text too, in a page and in the terminal.
mkdir elsewhere
cp "$REPOSITORY/traces/corpus/plain/transpose_padded_1024.wct" elsewhere
for _ in {1..99}; do printf '\t</td><script>\033[2J\xff\r\n'; done >elsewhere/layout.cu
succeeds warpclock sim elsewhere/transpose_padded_1024.wct "${small[@]}" --lines --html page.html
prints '<script>\\x1b\[2J\\xff$'
contains page.html '>    &#60;/td&#62;&#60;script&#62;\\x1b'
lacks page.html '<script'

succeeds warpclock validate --arch h100 --case '^transpose_padded_1024:' --html page.html
contains page.html '<circle.*<title>transpose_padded_1024'
