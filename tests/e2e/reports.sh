#!/bin/bash
# Pages and timelines, and that a kernel's name stays text in every format.
source "$(dirname "$0")/../support/e2e.sh"
source "$REPOSITORY/tests/support/traces.sh"

copy_trace t.wct "$HOSTILE_NAME" 300 128
succeeds warpclock sim t.wct --arch t4,l4 --html page.html --timeline timeline.json --json
name=$HOSTILE_NAME json_holds '.results[0].kernels[0].name == env.name'
for heading in 'GPUs side by side' 'Least time' 'What warps spend' 'Where the bytes go' 'Blocks that fit' Roofline \
    'another L2' 'By source line' 'By instruction' '32.0 sectors a request' '<h1>.* takes .* on NVIDIA'; do
    contains page.html "$heading"
done
lacks page.html '<script|https?:|src=|\bnan\b|\binf\b'
contains page.html '&#60;script&#62;'

# Every block lies within its kernel, and no two share a track at once.
cp timeline.json stdout
json_holds '[.traceEvents[] | select(.cat == "block")] | length == 600'
# shellcheck disable=SC2016
json_holds '(.traceEvents[] | select(.cat == "kernel" and .pid == 1)) as $kernel |
    [.traceEvents[] | select(.cat == "block" and .pid == 2)] | all(.ts >= $kernel.ts and .ts + .dur <= $kernel.ts + $kernel.dur)'
json_holds '[.traceEvents[] | select(.cat == "block")] | group_by([.pid, .tid]) |
    all(sort_by(.ts) | [.[:-1], .[1:]] | transpose | all(.[0].ts + .[0].dur <= .[1].ts + 1e-6))'

succeeds warpclock sim t.wct --arch t4 --csv
prints "^t4,[\"]*,\"'=</title><script>alert\(\"\"x\"\"\)"

many_kernels_trace many.wct 60
succeeds warpclock sim many.wct --arch t4 --html page.html
prints '^and 20 more'
[[ $(grep -c '<details' page.html) == 20 && $(grep -c "<td class='text'>.*kernel_number" page.html) == 60 ]] ||
    fail "the page should list 60 kernels, and explain 20"

succeeds warpclock validate --arch h100 --case '^transpose_padded_1024:' --html page.html
contains page.html '<circle.*<title>transpose_padded_1024'
