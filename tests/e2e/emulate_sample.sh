#!/bin/bash
# emulate --sample: the values that a program sees, and times against a replay of everything.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
PROGRAMS=$REPOSITORY/tests/runtime/programs

# Sampled blocks see the whole grid's size, and a program that fails its own check still gets a prediction.
large=(warpclock sim "$PROGRAMS/large.cu" --arch t4 --set l2.size=512KiB --json)
succeeds "${large[@]}"
whole_us=$(jq '.results[0].time_us' stdout)
succeeds "${large[@]}" --sample
[[ $(grep -c 'numbers are not real' stderr) == 1 ]] || fail "the warning must come once"
contains stderr '^first 4096$'
json_holds ".results[0] | (.time_us / $whole_us - 1 | fabs) < 0.06 and (.kernels | length == 4 and all(.method == \"sampled\"))"

succeeds warpclock sim "$PROGRAMS/sampled_kinds.cu" --arch t4 --json
mv stdout whole.json
succeeds warpclock sim "$PROGRAMS/sampled_kinds.cu" --arch t4 --json --sample
jq -s '[.[].results[0].kernels | map(.time_us)] | transpose | map(.[1] / .[0] - 1)' whole.json stdout >errors
mv errors stdout
json_holds 'length == 7 and all(fabs < 0.2) and (map(fabs) | add / length) < 0.05'

# runs PART
runs() {
    warpclock emulate "$PROGRAMS/sampled_values.cu" --arch t4 --sample -o "$1.wct" -- "$1"
}

# The buffers take 4 GiB on the GPU.
succeeds runs values
(($(sed -n 's/^passed in \(.*\) MiB$/\1/p' stdout) < 400)) || fail "large buffers take host memory"
[[ $(grep -c spoken stdout) == 3 ]] || fail "a launch that prints must print once"

# Launches that share their blocks keep their own addresses: new weights come from DRAM, and used ones from L2.
succeeds runs layers
succeeds warpclock sim layers.wct --arch t4 --json
json_holds '.results[0].kernels | map(.counters["dram__bytes_read.sum"] / 2097152) |
    (.[:13] | all(. > 0.85 and . < 1.15)) and (.[13:] | length == 11 and all(. < 0.1))'
succeeds warpclock trim layers.wct -o trimmed.wct
succeeds warpclock info trimmed.wct --verify

# A check that only made-up values fail is forgiven, and a real mistake is not.
succeeds runs assertion
contains stderr 'probably on values that --sample made up.*assertion'
lacks stderr 'Assertion .* failed\.$'
contains stderr ': 2 launches'
exits 1 runs mistake
contains stderr 'kernel write_past_end.*out-of-bounds write'
