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
[[ $(grep -o "class='heat'" page.html | wc -l) == 6 ]] || fail "the heat map lacks points"
swept=$(jq -c '.results[4].kernels' stdout)
succeeds warpclock sim a.wct --arch t4 --set l2.size=2MiB --set dram.bandwidth=20GB/s --json
json_holds ".results[0].kernels == $swept"
[[ -z $(ls cache/warpclock) ]] || fail "a finished sweep left its points behind"

succeeds warpclock sweep a.wct b.wct --arch t4,l4 --vary sm.count=1..2:9 --vary l2.replacement=lru,random --csv
[[ $(wc -l <stdout) == 17 ]] || fail "2 traces, 2 GPUs, 2 counts and 2 policies are 16 rows"
prints ',input,trust,sm.count,l2.replacement'
prints '^"?l4.*b.wct"?,"?what-if"?,2,"?random'

succeeds warpclock sweep b.wct --arch h100 --vary l2.slices=80,81
prints '^ +81 +no result'
prints '^No result for l2.slices=81: .*l2.partitions'

succeeds warpclock sweep a.wct --arch t4 --set dram.bandwidth=10GB/s --sensitivity --json --html page.html
json_holds '.results[1].set["dram.bandwidth"] == "12.5 GB/s" and .results[0].time_us / .results[1].time_us > 1.2'
json_holds '[.results[1:][].time_us] | . == sort and length > 15'
contains page.html 'Time saved'

succeeds warpclock sweep softmax rows=1000000 cols=1024 --model --arch h100 --vary dram.bandwidth=1TB/s,2TB/s --json
json_holds '.results | .[0].kernels[0].method == "model" and (.[0].time_us / .[1].time_us | . > 1.9 and . < 2.02)'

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

# Parts fill one folder, and a changed trace or option takes nothing stale from it.
grid=(sweep b.wct --arch t4 --vary sm.count=1..5:5 --state 'kept points')
succeeds warpclock "${grid[@]}" --part 1/2
[[ ! -s stdout ]] || fail "a part printed results"
succeeds warpclock "${grid[@]}"
contains stderr 'resuming: 2 of 5'
succeeds warpclock "${grid[@]}" --cache warm
lacks stderr resuming
copy_trace b.wct b 51 4
succeeds warpclock "${grid[@]}"
lacks stderr resuming

refuses 2 'either --vary' warpclock sweep a.wct --arch t4
refuses 2 'did you mean l2.size' warpclock sweep a.wct --arch t4 --vary l2.sixe=1MiB
refuses 2 'has no values' warpclock sweep a.wct --arch t4 --vary l2.size
refuses 2 'out of range' warpclock sweep a.wct --arch t4 --vary l2.size=1MiB,1KiB
refuses 2 'varied twice' warpclock sweep a.wct --arch t4 --vary sm.count=1 --vary sm.count=2
refuses 2 'no quantity' warpclock sweep a.wct --arch t4 --vary l2.replacement=lru..random
refuses 2 'give 2 to' warpclock sweep a.wct --arch t4 --vary sm.count=1..9:-1
refuses 2 'over the limit' warpclock sweep a.wct --arch t4 --vary sm.count=1..999:999 --vary l2.latency=1..999:999
refuses 1 'name a folder with --state' warpclock sweep a.wct --arch t4 --vary sm.count=1 --state a.wct/points
