#!/bin/bash
# warpclock info and trim, and what they say about files that are not whole traces.
source "$(dirname "$0")/../support/e2e.sh"

# tests/traces/sample_trace.c says what the sample holds.
cp "$REPOSITORY/tests/traces/version-1.wct" sample.wct
succeeds warpclock info sample.wct --verify
contains stderr 'is intact'
prints '^program +INCOMPLETE: it was interrupted$'
prints '^4 +add +4x2 +16x4 +18 .* 64 .* 4\.250 us .*range step/forward'
prints '^3 +its code is not available$'
prints '^0 +host to device, pinned'
succeeds warpclock info sample.wct --json
json_holds '.complete == false and .untraced_kernels == 1 and .warp_instructions == ([.kernels[].warp_instructions] | add)'
json_holds '.kernels[3] | .name == "add(float*)" and .grid == [4, 2, 1] and .cluster == [2, 1, 1] and .weight == 3'
succeeds warpclock info sample.wct --kernel add --code
prints '^0020 +16 +16\.0 .*STG\.E.*kernel\.cu:8$'
succeeds warpclock info sample.wct --launch 4 --warp 1,1
prints '^0020 +0000ffff +STG\.E.* 0x20300 stride 8$'

succeeds warpclock trim sample.wct -o 'a copy.wct' --kernel add --no-listing
succeeds warpclock info 'a copy.wct' --json --verify
json_holds '[.kernels[].name] == ["add(float*)"] and .warp_instructions == 64 and .complete == false'

succeeds warpclock trim sample.wct -o step.wct --range step
succeeds warpclock info step.wct --json --verify
json_holds '[.kernels[].name] == ["add(float*)"]'

refuses 1 'no kernel in sample.wct matches' warpclock trim sample.wct -o none.wct --kernel absent
refuses 1 "no kernel in sample.wct matches 'step/for'" warpclock trim sample.wct -o none.wct --range step/for
refuses 1 'cannot write' warpclock trim sample.wct -o missing/out.wct
refuses 1 'has no such launch' warpclock info sample.wct --launch 5
refuses 1 'has no such traced launch' warpclock info sample.wct --kernel hidden --code
refuses 1 'give a block up to 7 and a warp up to 1' warpclock info sample.wct --launch 4 --warp 8,0
refuses 2 'as in --warp 12,0' warpclock info sample.wct --warp 3
refuses 2 'exclude each other' warpclock info sample.wct --json --code

# with_byte OFFSET OCTAL: the sample with one byte replaced.
with_byte() {
    head -c "$1" sample.wct
    printf '%b' "\\0$2"
    tail -c +"$(($1 + 2))" sample.wct
}

: >empty.wct
echo 'MemcpyHtoD,0x00007f0000000000,4096' >foreign.wct
gzip -c sample.wct >zipped.wct
head -c 20000 sample.wct >cut.wct
head -c -1 sample.wct >short.wct
cat sample.wct sample.wct >doubled.wct
with_byte 8 002 >newer.wct
with_byte 20000 125 >flipped.wct
mkfifo pipe.wct
for command in info 'trim -o out.wct' 'sim --arch h100' 'model --arch h100'; do
    read -ra words <<<"$command"
    refuses 1 'cannot open absent.wct: No such file' warpclock "${words[@]}" absent.wct
    refuses 1 'not a regular file' warpclock "${words[@]}" pipe.wct
    refuses 1 'zipped.wct is packed with gzip; unpack it with gunzip' warpclock "${words[@]}" zipped.wct
    for file in empty foreign; do
        refuses 1 "$file.wct is not a warpclock trace; make one with" warpclock "${words[@]}" $file.wct
    done
    for file in cut short doubled; do
        refuses 1 "$file.wct is truncated or was never sealed; copy it again" warpclock "${words[@]}" $file.wct
    done
    refuses 1 'newer trace format.*update warpclock' warpclock "${words[@]}" newer.wct
done
refuses 1 'flipped.wct is damaged \(a checksum is wrong\)' warpclock info flipped.wct --verify
refuses 1 'flipped.wct is damaged' warpclock trim flipped.wct -o out.wct
[[ -z $(find . -name 'out.wct*' -o -name 'none.wct*') ]] || fail "a failed trim left a file"
