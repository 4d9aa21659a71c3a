#!/bin/bash
# Reports count what they do not understand, and their parts add up.
source "$(dirname "$0")/../support/e2e.sh"

# kernel TARGET LINE...: one warp, in Accel-Sim's text.
kernel() {
    printf '%s\n' '-kernel name = k' '-grid dim = (1,1,1)' '-block dim = (32,1,1)' '-nregs = 16' "-binary version = $1" \
        '-accelsim tracer version = 5'
    local pc=0 line
    for line in "${@:2}" '0 EXIT 0 0 0'; do
        printf '0 0 0 0 %04x ffffffff %s\n' $((16 * pc++)) "$line"
    done
}

# One note names the unknown opcodes of all kernels.
kernel 100 '0 UTCHMMA 0 0 0' '0 UTCHMMA.2CTA 0 0 0' '1 R8 LDTM.x32 0 0 0' >kernel-1.trace
kernel 100 '0 UTCHMMA 0 0 0' '1 R8 FFMA2 1 R2 0 0' >kernel-2.trace
printf 'kernel-%d.trace\n' 1 2 1 >kernelslist
for command in sim model; do
    succeeds warpclock $command kernelslist --arch h100
    prints 'in 5 of 7 instructions of the code: UTCHMMA \(3\), FFMA2 \(1\), LDTM \(1\)\.'
    prints 'sm_100, another target, which is unknown'
    exits 1 warpclock $command kernelslist --arch h100 --strict
done
kernel 80 '1 R8 FFMA 1 R2 0 0' >known.trace
succeeds warpclock sim known.trace --arch h100 --strict
prints 'sm_80, another target:'
succeeds warpclock sim known.trace --arch a100
lacks stdout 'another target'

# A warp's word of local memory takes four sectors, as 32 consecutive floats do.
local_load='1 R2 LDL 1 R1 4 1 0xfffc00 0 0'
kernel 80 '0 STL 2 R1 R2 4 1 0xfffc00 0 0' "$local_load" "$local_load" '1 R3 LDG.E 1 R4 4 1 0x7000 4 0' >local.trace
for command in sim model; do
    succeeds warpclock $command local.trace --arch a100 --json
    json_holds '.results[0].kernels[0].counters | [.["l1tex__t_sectors_pipe_lsu_mem_" +
        ("local_op_ld", "local_op_st", "global_op_ld") + ".sum"], .["l1tex__t_sectors.sum"]] == [8, 4, 4, 16]'
    succeeds warpclock $command local.trace --arch a100 --html page.html
    prints 'L1 +384 B \(256 B local; 4.0 sectors a global request\) read, 128 B \(128 B local\) written'
    contains page.html '>384 B'
done
kernel 80 '0 RED.E.ADD 2 R2 R4 4 1 0x7000 4 0' >atomic.trace
for command in sim model; do
    succeeds warpclock $command atomic.trace --arch a100
    prints 'L2 +0 B read, 0 B written, 128 B of atomics'
done
