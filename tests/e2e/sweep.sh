#!/bin/bash
# Sweeps: the grid, ranges, sensitivity, resuming, and parts.
source "$(dirname "$0")/../support/e2e.sh"
source "$REPOSITORY/tests/support/traces.sh"
export XDG_CACHE_HOME=$SCRATCH/cache

copy_trace a.wct a 400 128
copy_trace b.wct b 50 4

succeeds warpclock sweep a.wct --arch t4 --vary l2.size=1MiB,2MiB --vary dram.bandwidth=10GB/s..40GB/s:3log --json --html page.html
json_holds '[.results[].set | .["l2.size"] + " " + .["dram.bandwidth"]] | .[0:4] == ["1MiB 10 GB/s", "1MiB 20 GB/s", "1MiB 40 GB/s", "2MiB 10 GB/s"] and length == 6'
json_holds '.results[0].time_us / .results[1].time_us | . > 1.8 and . < 2.02'
contains page.html '<polyline'
[[ $(grep -o "class='heat " page.html | wc -l) == 6 ]] || fail "the heat map lacks points"
swept=$(jq -c '.results[4].kernels' stdout)
succeeds warpclock sim a.wct --arch t4 --set l2.size=2MiB --set dram.bandwidth=20GB/s --json
json_holds ".results[0].kernels == $swept"
[[ -z $(ls cache/warpclock) ]] || fail "a finished sweep left its points behind"

succeeds warpclock sweep a.wct b.wct --arch t4,l4 --vary sm.count=1..2:9 --vary l2.replacement=lru,random --csv
[[ $(wc -l <stdout) == 17 ]] || fail "2 traces, 2 GPUs, 2 counts and 2 policies are 16 rows"
prints ',input,trust,sm.count,l2.replacement'
prints '^"?l4.*b.wct"?,"?what-if"?,2,"?random'

# values_are KEY VALUES JSON_LIST: a T4 has 4 MiB of L2 and 40 SMs.
values_are() {
    succeeds warpclock sweep b.wct --arch t4 --vary "$1=$2" --json
    json_holds "[.results[].set[\"$1\"]] == $3"
}
values_are l2.size 1..3MiB:3 '["1 MiB", "2 MiB", "3 MiB"]'
values_are l2.size 1,2,3MB '["1MB", "2MB", "3MB"]'
values_are l2.size 1MiB,1024KiB,1MiB..2MiB:2,1x,4MiB '["1MiB", "2 MiB", "4 MiB"]'
values_are l2.line_size 128..1KiB:4log '["128 B", "256 B", "512 B", "1 KiB"]'
values_are l2.latency 100..300ns:2 '["100 ns", "300 ns"]'
values_are l2.replacement lru,LRU,fifo '["lru", "fifo"]'
values_are sm.count 0.5..2x:3log '["20", "40", "80"]'
succeeds warpclock sweep b.wct --arch t4,h100 --vary l2.size=0.5x --json
json_holds '[.results[].set["l2.size"]] == ["2 MiB", "25 MiB"]'

# Two files that call their GPU the same are two tables, and a policy's curves run along the key that has a scale.
echo 'base = "t4"; name = "mine";' | tee one.cfg >other.cfg
succeeds warpclock sweep b.wct --arch one.cfg,other.cfg --set sm.count=8 --vary dram.bandwidth=1,2GB/s \
    --vary l2.replacement=lru,fifo --html page.html
[[ $(grep -c '^b.wct on .*, with sm.count=8; trust: what-if$' stdout) == 2 ]] || fail "each GPU needs its heading: $(cat stdout)"
prints '^Note: l2.replacement changes no time'
lacks stdout 'dram.bandwidth changes no time'
contains page.html '>dram.bandwidth</text>'

succeeds warpclock sweep b.wct --arch h100 --vary l2.slices=80,81
prints '^ +81 +no result'
prints '^No result for l2.slices=81: .*l2.partitions'

succeeds warpclock sweep a.wct --arch t4 --set dram.bandwidth=10GB/s --sensitivity --json --html page.html
json_holds '.results[1].set["dram.bandwidth"] == "12.5 GB/s" and .results[0].time_us / .results[1].time_us > 1.2'
json_holds '[.results[1:][].time_us] | . == sort and length > 15'
json_holds '.results[1] | .part == "DRAM bandwidth" and .time_saved_percent > 16 and .time_saved_percent < 20.1'
contains page.html 'What helps most: <b>DRAM bandwidth'

succeeds warpclock sweep softmax rows=1000000 cols=1024 --model --arch h100 --vary dram.bandwidth=1TB/s,2TB/s --json
json_holds '.results | .[0].kernels[0].method == "model" and (.[0].time_us / .[1].time_us | . > 1.9 and . < 2.02)'
succeeds warpclock sweep softmax rows=64 cols=64 --model --arch h100 --vary sm.count=1,2
lacks stdout 'hits'
succeeds warpclock sweep a.wct b.wct --model --arch t4 --vary sm.count=1,2 --json
json_holds '[.results[] | .input + " " + .kernels[0].method] == ["a.wct model", "a.wct model", "b.wct model", "b.wct model"]'

# Killed once some points are saved, it goes on with the rest.
long=(sweep a.wct --arch t4 --vary dram.latency=200..800:150 --threads 1 --json)
warpclock "${long[@]}" >/dev/null &
until [[ $(find cache -name '*.point' | wc -l) -ge 3 ]]; do sleep 0.01; done
kill -KILL $!
wait $! 2>/dev/null || true
saved=$(find cache -name '*.point' | wc -l)
truncate -s -1 "$(find cache -name '*.point' -print -quit)"
succeeds warpclock "${long[@]}"
contains stderr "resuming: $((saved - 1)) of 150 points"
mv stdout resumed.json
succeeds warpclock "${long[@]}"
cmp stdout resumed.json

# A trace that is made again meanwhile is not mixed with the old one.
cp a.wct changing.wct
warpclock sweep changing.wct --arch t4 --vary dram.latency=200..2000:1000 --threads 1 --json >stdout &
until [[ -n $(find cache -name '*.point') ]]; do sleep 0.01; done
cp b.wct next.wct && mv next.wct changing.wct
wait $!
json_holds '[.results[].kernels[].name] | unique == ["a"]'
json_holds '.results[-1].error | test("replaced during the run")'

# Parts fill one folder, and a changed trace or option takes nothing stale from it.
grid=(sweep b.wct --arch t4 --vary sm.count=1..5:5 --state 'kept points')
succeeds warpclock "${grid[@]}" --part 1/2
[[ ! -s stdout ]] || fail "a part printed results"
succeeds warpclock "${grid[@]}"
contains stderr 'resuming: 2 of 5'
succeeds warpclock "${grid[@]}" --cache warm
lacks stderr resuming
succeeds warpclock "${grid[@]}" --model
lacks stderr resuming
succeeds warpclock sweep b.wct --arch t4 --vary sm.count=7,4,1 --state 'kept points'
contains stderr 'resuming: 2 of 3'
copy_trace b.wct b 51 4
succeeds warpclock "${grid[@]}"
lacks stderr resuming
operator=(--model --arch t4 --vary 'sm.count=1,2' --state 'kept points' --json)
succeeds warpclock sweep softmax rows=64 cols=64 "${operator[@]}"
mv stdout first.json
succeeds warpclock sweep softmax rows=64 cols=64 "${operator[@]}"
contains stderr 'resuming: 2 of 2'
cmp stdout first.json
succeeds warpclock sweep softmax rows=65 cols=64 "${operator[@]}"
lacks stderr resuming

# With no room for its points, a sweep still gives its results.
succeeds bash -c 'set -o pipefail; (trap "" XFSZ; ulimit -f 0; warpclock sweep b.wct --arch t4 --vary sm.count=1,2) 2>&1 | cat'
prints 'could not have been resumed'
prints '^ +2 +[0-9.]+ us'

refuses 2 'no policy; choose from lru' warpclock sweep a.wct --arch t4 --vary l2.replacement=lru,fofo
refuses 2 'factor at one end' warpclock sweep a.wct --arch t4 --vary l2.size=1MiB..2x
refuses 2 'sm.count is 1320, which is out of range' warpclock sweep a.wct --arch t4,h100 --vary sm.count=10x
refuses 2 'either --vary' warpclock sweep a.wct --arch t4
refuses 2 'did you mean l2.size' warpclock sweep a.wct --arch t4 --vary l2.sixe=1MiB
refuses 2 'has no values' warpclock sweep a.wct --arch t4 --vary l2.size
refuses 2 'out of range' warpclock sweep a.wct --arch t4 --vary l2.size=1MiB,1KiB
refuses 2 'both varied and given by --clock' warpclock sweep a.wct --arch t4 --vary sm.clock=1GHz,2GHz --clock 1500
refuses 2 '--model with sweep' warpclock sweep gemm m=64 n=64 k=64 --arch t4 --vary sm.count=1,2
refuses 2 'varied twice' warpclock sweep a.wct --arch t4 --vary sm.count=1 --vary sm.count=2
refuses 2 'no quantity' warpclock sweep a.wct --arch t4 --vary l2.replacement=lru..random
refuses 2 'give 2 to' warpclock sweep a.wct --arch t4 --vary sm.count=1..9:-1
refuses 2 'over the limit' warpclock sweep a.wct --arch t4 --vary sm.count=1..999:999 --vary l2.latency=1..999:999
refuses 1 'name a folder with --state' warpclock sweep a.wct --arch t4 --vary sm.count=1 --state a.wct/points
