#!/bin/bash
# Input past a stated limit is refused within 200 MB, and soon. A write that fails leaves the old file alone.
source "$(dirname "$0")/../support/e2e.sh"
source "$REPOSITORY/tests/support/traces.sh"

# refuses_cheaply REGEX ARGUMENT...: sanitizers take their own time and memory.
refuses_cheaply() {
    refuses 1 "$1" /usr/bin/time -q -o cost -f '%U %S %M' warpclock "${@:2}"
    [[ $BUILD == */sanitize ]] || awk '{ exit $1 + $2 > 1 || $3 > 200000 }' cost || fail "'${*:2}' took $(<cost)"
}

# repeated TEXT COUNT
repeated() {
    awk -v text="$1" -v count="$2" 'BEGIN { for (i = 0; i < count; i++) printf text, i }'
}

repeated 'k%d=1;' 14000 >settings.cfg
refuses_cheaply 'settings.cfg:1: over 2000 settings' archs settings.cfg
{ echo 'a =' && repeated '(' 100000; } >nested.cfg
refuses_cheaply 'nested.cfg:2: brackets are nested over 32 deep' archs nested.cfg
{ echo 'base = "t4"; sm.gpc_sizes = [' && repeated '1,' 60000 && echo '1];'; } >list.cfg
refuses_cheaply 'list.cfg:1: the value of sm.gpc_sizes has over' archs list.cfg
for ((link = 0; link < 40; link++)); do
    echo "base = \"$((link + 1)).cfg\";" >$link.cfg
done
refuses_cheaply 'over 32 files in one chain' archs 0.cfg
echo 'base = "38.cfg";' >40.cfg
refuses_cheaply 'go round in a circle' archs 38.cfg

{ echo op,cols && repeated 'reduce,8\n' 100001; } >rows.csv
refuses_cheaply 'rows.csv, row 100002: over 100,000 rows' model rows.csv --arch t4
{ printf op && repeated ',c%d' 300 && echo ,dtype; } >columns.csv
refuses_cheaply 'columns.csv, row 1: over 256 columns' model columns.csv --arch t4
head -c 16M /dev/zero | tr '\0' , >commas.csv
refuses_cheaply 'no column headed op' model commas.csv --arch t4
echo >>commas.csv
refuses_cheaply 'commas.csv is over 16 MiB' model commas.csv --arch t4

truncate -s 5G huge.json
refuses_cheaply 'holds over 4 GiB' model huge.json --arch t4
repeated '[' 100000 >nested.json
refuses_cheaply 'nested too deeply' model nested.json --arch t4
{ printf '["' && cat commas.csv; } >string.json
refuses_cheaply 'a value or a gap of over 2 MiB' model string.json --arch t4
{ printf '[' && repeated "{\"k\":0}$(printf '%100s' ,)" 200000; } | gzip -9 >inflating.json.gz
refuses_cheaply 'inflates over 200 times' model inflating.json.gz --arch t4
# Each of these layers runs 65,536 steps.
jq -n '[range(9) | {cat: "cpu_op", name: "aten::rnn_tanh", ts: (10 * .), dur: 1, args: {
    "Input Dims": [[65536, 1, 8], [1, 1, 8], [[8, 8], [8, 8]], [], [], [], [], [], []],
    "Input type": (["float", "float", "TensorList"] + [range(6) | "Scalar"]),
    "Concrete Inputs": ["", "", "", "False", "1", "0.", "False", "False", "False"]}}]' >kernels.json
refuses_cheaply 'over 500000 kernels' model kernels.json --arch t4

copy_kernel k 1 4 | sed 's/(1,1,1)/(2147483647,65535,65535)/' >grid.trace
refuses_cheaply 'a grid of no warps, or of over' import grid.trace -o never.wct
copy_kernel k 1 4 | sed 's/(1,1,1)/(2147483647,1,1)/' >sparse.trace
refuses_cheaply 'the grid has 2147483647 warps' import sparse.trace -o never.wct
refuses_cheaply 'a line of over 8 MiB' import commas.csv -o never.wct

# A limit on the size of files stands for a full disk if its signal is ignored, and otherwise for a kill.
cramped() { (ulimit -c 0 -f 1 && exec warpclock "$@"); }
trace=$REPOSITORY/tests/traces/version-1.wct
mkdir out
echo old | tee out/old.wct out/kernelslist.g >out/kernel-1.traceg
for command in 'trim -o out/old.wct' 'export -o out'; do
    read -ra words <<<"$command"
    trap '' XFSZ
    refuses 1 'cannot write .*out/' cramped "${words[@]}" "$trace"
    trap - XFSZ
    ! cramped "${words[@]}" "$trace" 2>/dev/null || fail "$command wrote past the limit"
    [[ $(cat out/{old.wct,kernelslist.g,kernel-1.traceg}) == $'old\nold\nold' ]] || fail "$command damaged a file"
done

# What is replaced keeps its permissions, and a link stays a link.
chmod 600 out/old.wct
ln -s out/old.wct link.wct
succeeds warpclock trim "$trace" -o link.wct
[[ -L link.wct && $(stat -c %a out/old.wct) == 600 ]] || fail "replacing gave $(ls -l link.wct out)"
succeeds warpclock info out/old.wct --verify
