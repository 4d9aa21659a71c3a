#!/bin/bash
# warpclock validate, on bundled measurements and on a user's own.
source "$(dirname "$0")/../support/e2e.sh"
trace=$REPOSITORY/traces/corpus/plain/transpose_padded_1024.wct
small=(--arch h100 --suite plain --case '^transpose_padded_1024:cold')

succeeds warpclock sim "$trace" --arch h100 --cache cold --json
simulated_us=$(jq '.results[0].kernels[0].time_us' stdout)
measured=$(grep '^transpose_padded_1024,cold,' "$REPOSITORY/validate/measurements/h100-sxm/plain.times.csv")
IFS=, read -r _ _ _ kernel grid block measured_us _ <<<"$measured"

succeeds warpclock validate "${small[@]}" --json --counters --launches
json_holds ".cases | length == 1 and .[0].measured_us == $measured_us and .[0].predicted_us == $simulated_us"
json_holds '.cases[0].launches[0].counters["smsp__inst_executed.sum"] | .measured == .predicted and .measured > 0'
succeeds warpclock validate "${small[@]}" --set 'dram.bandwidth=300 GB/s' --csv
awk -F, 'NR == 1 && $8 != "error_percent" || NR == 2 && $8 < 200 { exit 1 }' stdout || fail "--set changed too little"
succeeds warpclock validate "${small[@]}" --fast --json
json_holds ".cases[0].replay_us == $simulated_us and (.summary[] | select(.quantity == \"sampling\").mape_percent < 6)"

# A user's suite: one case that took twice the prediction, one without a trace and one of another kernel.
mkdir -p 'my times/h100-sxm' 'my traces/mine'
cp "$trace" 'my traces/mine/slow.wct'
cp "$trace" 'my traces/mine/other.wct'
cat >'my times/h100-sxm/mine.times.csv' <<END
case,cache,launch,kernel,grid,block,time_us
slow,cold,0,$kernel,$grid,$block,$(jq -n "2 * $simulated_us")
absent,cold,0,$kernel,$grid,$block,5
other,cold,0,another_kernel,$grid,$block,5
END
mkdir 'my times/h200' # a card with only sampled operators is passed over
cp "$REPOSITORY"/validate/measurements/h200/operators.* 'my times/h200'
mine=(warpclock validate --measurements 'my times' --traces 'my traces')
succeeds "${mine[@]}" --max-error 51
prints '^h100-sxm +mine +slow:cold .* -50\.0% '
prints '^h100-sxm +mine +time +1 +50\.0% +50\.0% +50\.0% +slow:cold'
contains stderr 'skipped 1 of 3 cases that have no trace'
contains stderr 'skipped 1 of 3 cases whose card ran other kernels'
exits 1 "${mine[@]}" --max-error 49 --json
json_holds '[.cases[].outcome] == ["predicted", "no_trace", "other_kernels"]'
contains stderr 'above the ceiling of 49%'

head -c 200 "$trace" >'my traces/mine/absent.wct'
exits 1 "${mine[@]}"
contains stderr 'absent:cold on h100-sxm: .*absent.wct'

# A public row whose one launch counts three times, but for its start, and is timed by a host clock.
mkdir tables 'my traces/public'
cp "$trace" 'my traces/public/book.h100-sxm.wct'
printf '%s\n' source,gpu,kernel,dtype,size,grid,block,timing,time_us book,h100-sxm,copy,fp32,8,4,32,host,25 \
    book,k40,copy,fp32,8,4,32,host,25 >tables/book.csv
public=(warpclock validate --public --measurements tables --traces 'my traces' --json)
weigh() {
    printf '%s\n' kernel,dtype,size,grid,block,weight "${@/#/copy,fp32,8,4,32,}" >'my traces/public/book.h100-sxm.csv'
}
for weight in 1 2 3; do
    weigh $weight
    succeeds "${public[@]}"
    times[weight]=$(jq '.cases[1].predicted_us' stdout)
done
json_holds "(${times[1]} - 10 - $simulated_us | fabs) < 0.01 and ${times[2]} < ${times[1]} + $simulated_us"
json_holds "${times[2]} > ${times[1]} and (${times[3]} - 2 * ${times[2]} + ${times[1]} | fabs) < 0.01"
json_holds '[.cases[].outcome] == ["no_trace", "predicted"] and .cases[1].method == "sampled"'
weigh 1 1
exits 1 "${public[@]}"
contains stderr 'does not list the launches of its trace'

refuses 1 'no case in .* matches' warpclock validate --case nothing_like_it
refuses 1 'no measurements of k40' warpclock validate --arch k40
refuses 1 'nowhere is not a folder' warpclock validate --traces nowhere
refuses 1 'no chosen case has a trace' warpclock validate --measurements 'my times'
refuses 1 'public timings are not bundled' env -u WARPCLOCK_DATA warpclock validate --public
refuses 2 'not a regular expression' warpclock validate --case '('
refuses 2 'threads' warpclock validate --threads 0
