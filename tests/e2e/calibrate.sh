#!/bin/bash
# warpclock calibrate, from stored results and with stand-ins for the GPU's tools.
source "$(dirname "$0")/../support/e2e.sh"
results=$REPOSITORY/validate/micro/results/h100-sxm.csv

succeeds warpclock calibrate --from "$results"
prints '^sm\.count +132 +132$'
contains calibrated.cfg '^base = "h100-sxm";$'
contains calibrated.cfg '^l1\.latency = "32 cycles"; +# measured: l1\.capacity/hit$'
succeeds warpclock archs calibrated.cfg --json
json_holds '.archs[0] | .name == "calibrated" and .parameters.title.value == "NVIDIA H100 80GB HBM3"'

# Its energies count as measured only if it measured them.
grep -v '^energy' "$results" >brief.csv
succeeds warpclock calibrate --from brief.csv -o brief.cfg
succeeds warpclock sim "$REPOSITORY/traces/corpus/plain/vector_add_5mb.wct" --arch calibrated.cfg,brief.cfg --json
json_holds '[.results[].energy_is_estimate] == [false, true]'

# A base that is a file is found from any folder, and a card's name stays text.
mkdir 'my "cards"' elsewhere
echo 'base = "a100"; l2.ways = 8;' >'my "cards"/base.cfg'
sed 's/^card.properties\/name,.*,/card.properties\/name,"a ""b"" \\c",/' "$results" >odd.csv
succeeds warpclock calibrate --from odd.csv --base 'my "cards"/base.cfg' -o elsewhere/mine.cfg
succeeds warpclock archs elsewhere/mine.cfg --json
json_holds '.archs[0].parameters | map_values(.value) | .["l2.ways"] == "8" and .["sm.count"] == "132" and .title == "a \"b\" \\c"'

refuses 1 'cannot read missing.csv' warpclock calibrate --from missing.csv -o never.cfg
printf 'a,b\n1,2\n' >other.csv
refuses 1 'no columns name and value' warpclock calibrate --from other.csv -o never.cfg
grep -v '^card' "$results" >nameless.csv
refuses 1 "lack the card's name" warpclock calibrate --from nameless.csv -o never.cfg
printf 'name,value,unit\nl1.capacity/hit,fast,cycles\n' >words.csv
refuses 1 'words.csv:2: the value is not a list' warpclock calibrate --from words.csv -o never.cfg
refuses 1 "unknown GPU 'h10'" warpclock calibrate --base h10 -o never.cfg
refuses 2 'measures nothing' warpclock calibrate --from "$results" --save raw.csv

# The stand-in compiler's program prints the stored results, and notes the topics that it was asked for.
mkdir -p toolkit/bin
cat >toolkit/bin/nvidia-smi <<'END'
#!/bin/sh
[ -n "$CAPABILITY" ] && echo "$CAPABILITY"
END
cat >toolkit/bin/nvcc <<END
#!/bin/bash
[[ \$1 != --* ]] || exec echo sm_90
echo "\$*" >>"$SCRATCH/compiled"
printf '#!/bin/sh\necho "\$*" >"%s"\ncat "%s"\n' "$SCRATCH/topics" "$results" >"\${!#}"
chmod +x "\${!#}"
END
chmod +x toolkit/bin/*
export CUDA_HOME=$SCRATCH/toolkit PATH=$SCRATCH/toolkit/bin:$PATH XDG_CACHE_HOME="$SCRATCH/my cache"

CAPABILITY='' refuses 1 'no NVIDIA GPU or driver' warpclock calibrate -o never.cfg --save never.csv
CAPABILITY=6.1 refuses 1 'need Volta or later' warpclock calibrate -o never.cfg
CAPABILITY=7.0 refuses 1 'cannot compile for sm_70' warpclock calibrate -o never.cfg
[[ -z $(find . -name '*never*') ]] || fail "a failed run left files behind"

CAPABILITY=9.0 succeeds warpclock calibrate -o measured.cfg --save raw.csv
contains compiled 'code=sm_90a'
contains topics '^all energy$'
cmp raw.csv "$results"
cmp measured.cfg calibrated.cfg
rm compiled
CAPABILITY=9.0 succeeds warpclock calibrate --no-energy
contains topics '^all$'
[[ ! -e compiled ]] || fail "the second run compiled again"
