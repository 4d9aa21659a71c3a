#!/bin/bash
# What tracer 2.0 adds: barrier numbers and counts, mbarriers, clusters and bulk copies. A chain of 2,000 dependent
# FFMAs is long, so the chains that run one after another can be counted from a kernel's time.
source "$(dirname "$0")/../support/e2e.sh"

CHAIN=$(for _ in {1..2000}; do echo '0000 ffffffff 1 R2 FFMA 3 R2 R2 R2 0 0 0 NoVal'; done)

# header BLOCKS THREADS [TARGET]
header() {
    printf '%s\n' '-kernel name = k' "-grid dim = ($1,1,1)" "-block dim = ($2,1,1)" '-shmem = 8192' '-nregs = 32' \
        "-binary version = ${3:-90}" '-accelsim tracer version = 6' '#'
}
# block X PLACE_IN_CLUSTER WARP_LINES...
block() {
    printf '#BEGIN_TB\nthread block = %d,0,0\ncluster id = 0,0,0\ncluster cta = %d,0,0\ncluster rank = %d\n' "$1" "$2" "$2"
    local warp=0 lines
    for lines in "${@:3}"; do
        printf 'warp = %d\ninsts = %d\n%s\n0f00 ffffffff 0 EXIT 0 0 0 0 NoVal\n' $((warp++)) \
            $(($(wc -l <<<"$lines") + 1)) "$lines"
    done
    echo '#END_TB'
}
lines() { printf '%s\n' "$@"; }
# takes CHAINS: of k.traceg.
takes() {
    succeeds warpclock sim k.traceg --arch h100 --json
    json_holds "(.results[0].kernels[0].cycles / $chain_cycles | round) == $1"
}
{ header 1 32 && block 0 0 "$CHAIN"; } >k.traceg
succeeds warpclock sim k.traceg --arch h100 --json
chain_cycles=$(jq '.results[0].kernels[0].cycles' stdout)

# pair FIRST SECOND CHAINS: warp 0 works and then runs FIRST; warp 1 runs SECOND and then works.
pair() {
    { header 1 64 && block 0 0 "$(lines "$CHAIN" "0010 ffffffff $1")" "$(lines "0020 ffffffff $2" "$CHAIN")"; } >k.traceg
    takes "$3"
}
pair '0 BAR.SYNC 0 0 1 32 Val' '0 BAR.SYNC 0 0 2 32 Val' 1
pair '0 BAR.SYNC 0 0 1 64 Val' '0 BAR.SYNC 0 0 1 64 Val' 2
pair '0 BAR.SYNC 0 0 1 64 Val' '0 BAR.ARV 0 0 1 64 Val' 1
pair '0 BAR.ARV 0 0 5 64 Val' '1 R4 BAR.SYNC 0 0 64 0 Val 1 00000005' 2
pair '0 BAR.SYNC 1 R4 0 1 0 Val 1 00000020' '1 R4 BAR.SYNC 1 R4 0 0 0 Val 1 00200002 1 00200002' 1
pair '1 R4 BAR.SYNC 0 0 32 0 NoVal' '1 R4 BAR.SYNC 0 0 32 0 NoVal' 2
contains stderr "barrier's number or count is missing"

# The mbarrier at 0x400 expects one arrival. A look that failed a thousand times counts once.
init='0100 00000001 1 UR63 SYNCS.EXCH.64 2 R255 UR4 8 2 0x400 0 0 Val 1 0 1 0 1 7ffff800001ffffe'
look='0110 ffffffff 0 SYNCS.PHASECHK.TRANS64.TRYWAIT 2 R255 R3 4 1 0x400 0 0 0 Val 1 0 1 00000000'
looks=$(for _ in {1..1000}; do lines "$look" '0120 ffffffff 0 BRA 0 0 272 0 NoVal'; done && echo "$look")
arrive() { echo "0130 00000001 1 R255 SYNCS.ARRIVE.TRANS64$1 2 R255 R5 4 2 $2 0 0 Val 1 0 1 0 1 $3"; }
{ header 1 64 && block 0 0 "$(lines "$CHAIN" "$(arrive .A1T0 0x400 0)")" "$(lines "$init" "$looks" "$CHAIN")"; } >k.traceg
takes 2
json_holds '.results[0].kernels[0].warp_instructions == 4005'

# The same from another block of a cluster, and the cluster's own barrier.
{
    header 2 32
    block 0 0 "$(lines "$CHAIN" "$(arrive .RED.A1T0 0x1000400 0)")"
    block 1 1 "$(lines "$init" "$look" "$CHAIN")"
} >k.traceg
takes 2
meet=$(lines '0200 ffffffff 0 UCGABAR_ARV 0 0 0 0 NoVal' '0210 ffffffff 0 UCGABAR_WAIT 0 0 0 0 NoVal')
{ header 2 32 && block 0 0 "$(lines "$CHAIN" "$meet")" && block 1 1 "$(lines "$meet" "$CHAIN")"; } >k.traceg
takes 2
succeeds warpclock import k.traceg -o k.wct
succeeds warpclock export k.wct -o out
contains stderr 'blocks of a cluster are written singly'

# A raw file gives each block's place on every line, but for the line number on a marker's.
{
    header 4 32 | sed 's/^#/-enable lineinfo = 1/'
    for x in 0 1 2 3; do
        ids="$x 0 0 0 $((x / 2)) 0 0 $((x % 2)) 0 0 $((x % 2))"
        lines "$ids 7 0000 ffffffff 0 NOP 0 0 0 0 NoVal" "$ids 0000 ffffffff 0 REPLAY_END 0 0 0 0" \
            "$ids 8 0010 ffffffff 0 EXIT 0 0 0 0 NoVal"
    done
} >raw.trace
succeeds warpclock import raw.trace -o k.wct
succeeds warpclock info k.wct --json
json_holds '.kernels[0] | .cluster == [2, 1, 1] and .warp_instructions == 8'

# Two copies of 32 rows of 128 bytes, 4 KiB apart, of which the second repeats 16 rows. The warp waits for all 8 KiB.
copy() { echo "0140 00000001 0 UTMALDG.2D 0 128 0x400 0 4096 0 4 $1 32 $(printf '4096 %.0s' {1..31})0 0 NoVal"; }
{
    header 1 32
    block 0 0 "$(lines "$init" "$(arrive '' 0x400 2000)" "$(copy 0x7f0000000000)" "$(copy 0x7f0000010000)" "$look")"
} >k.traceg
succeeds warpclock sim k.traceg --arch h100 --cache cold --set dram.latency=20us --json
json_holds '.results[0].kernels[0] | .counters["dram__bytes_read.sum"] == 48 * 128 and .time_us > 20'
[[ ! -s stderr ]] || fail "a whole trace has notes: $(cat stderr)"
