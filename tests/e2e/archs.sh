#!/bin/bash
# warpclock archs, users' configs and --set.
source "$(dirname "$0")/../support/e2e.sh"

succeeds warpclock archs
prints '^a100-sxm-80gb .* 108 +1410 +19\.5 +312 +40 MiB +80 GiB +2039 +[a-z ]+$'
succeeds warpclock archs baselines
prints '^tpu-v4 +Google TPU v4 +2 +1050 +45\.9 +275 +160 MiB +32 GiB +1200 +192 '
lacks stdout '.{121}'
succeeds warpclock archs Ampere
prints '^name +a100-sxm-80gb '
prints '^l2\.size +40 MiB +ampere\.cfg:[0-9]+ +data sheet$'
succeeds warpclock archs t4,l4
prints '^sm\.count +40 +58$'
lacks stdout '^sm\.registers'

# A printed config gives the same GPU back, whatever its title holds.
values='[.archs[0].parameters | del(.evidence)[].value]'
for gpu in h100 t4; do
    warpclock archs "$gpu" --set 'title=a "b" \c' --cfg >copy.cfg
    succeeds warpclock archs copy.cfg --json
    json_holds "$values == $(warpclock archs "$gpu" --set 'title=a "b" \c' --json | jq -c "$values")"
done

# Every release must open what the first one printed.
succeeds warpclock archs "$REPOSITORY/tests/archs/version-1.cfg" --json
json_holds '.archs[0].parameters | map_values(.value) | .["sm.count"] == "58" and .["l2.size"] == "48 MiB"'

# The example in the manual works.
awk '/^```/ { inside = !inside; blocks++; next } inside && blocks == 1' "$REPOSITORY/docs/configs.md" >mine.cfg
succeeds warpclock archs mine.cfg --set L2.Size=25MB --set 'dram.latency = 0.5us' --json
json_holds '.archs[0] | .name == "a30" and (.parameters | map_values(.value) |
    .["sm.count"] == "56" and .["l2.size"] == "25 MiB" and .["dram.latency"] == "500 ns" and .["l1.size"] == "192 KiB")'

refuses 1 "unknown GPU 'rtx4009'; the nearest name is rtx4090" warpclock archs rtx4009
refuses 1 'name is empty' warpclock archs h100,,t4
refuses 1 'cannot read missing.cfg: No such file' warpclock archs missing.cfg
refuses 1 'Is a directory' warpclock archs ./
refuses 1 'not UTF-8 text' warpclock archs "$BUILD/warpclock"
seq 100000 >large.cfg
refuses 1 'too large for a config' warpclock archs large.cfg
refuses 2 "unknown key 'l2.sise'; did you mean l2.size" warpclock archs h100 --set l2.sise=1MiB
refuses 2 'l2.size is 50 B, which is out of range; give 16 KiB to' warpclock archs h100 --set l2.size=50
refuses 2 'write KEY=VALUE' warpclock archs h100 --set l2.size
refuses 2 '--set: l2.size is 16 KiB, less than one set in each slice' warpclock archs h100 --set l2.size=16KiB
refuses 2 '--cfg prints one GPU' warpclock archs --cfg

warpclock archs --parameters | cmp -s - "$REPOSITORY/docs/parameters.md" || fail "docs/parameters.md is stale; run make docs"
