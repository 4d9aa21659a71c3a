#!/bin/bash
# Import and export, on made-up files. What was imported is read back from its export.
source "$(dirname "$0")/../support/e2e.sh"

# header VERSION [LINE...]: of two blocks of 40 threads.
header() {
    printf '%s\n' '-kernel name = _Z4stepPf' '-grid dim = (2,1,1)' '-block dim = (40,1,1)' '-shmem = 256' '-nregs = 16' \
        '-binary version = 80' '-cuda stream id = -5' '-shmem base_addr = 0x00007f7c00000000' \
        '-local mem base_addr = 0x00007f7b00000000' "-accelsim tracer version = $1" "${@:2}" '' '#traces format = x'
}

# grouped VERSION LINE...: the lines are warp 0's, and the other warps only exit.
grouped() {
    header "$1"
    shift
    printf '#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = %d\n' $(($# + 1))
    printf '%s \n' "$@" '0f00 ffffffff 0 EXIT 0 0'
    printf 'warp = 1\ninsts = 1\n0f00 000000ff 0 EXIT 0 0\n#END_TB\n#BEGIN_TB\nthread block = 1,0,0\n'
    printf 'warp = 0\ninsts = 1\n0f00 ffffffff 0 EXIT 0 0\nwarp = 1\ninsts = 1\n0f00 000000ff 0 EXIT 0 0\n#END_TB\n'
}

round_trip() {
    succeeds warpclock import "$1" -o t.wct
    cp stderr notes
    succeeds warpclock info t.wct --verify
    succeeds warpclock export t.wct -o out
}

printf 'MemcpyHtoD,0x00007f0000000000,4096\n\nkernel-1.traceg\n' >kernelslist.g
grouped 5 '0000 0000000b 1 R4 LDG.E 1 R2 4 0 0x100 0x104 0xf0 0' '0010 0000000b 1 R5 LDG.E 1 R2 4 2 0x100 4 -20 0' \
    '0020 00000ff0 0 STG.E.64 2 R2 R4 8 1 0x2000 -8 0' '0030 00000000 1 R6 LD.E 1 R2 4 1 0x0 0 0' \
    '0040 00000003 1 R6 LD.E 1 R2 4 1 0x7f7c00000040 4 0' '0050 00000001 0 ST.E 2 R2 R4 4 2 0x7f7b00000010 0' \
    '0060 ffffffff 0 LDGSTS.E.128 2 R8 R2 16 1 0x80 16 0' '0060 ffffffff 0 LDGSTS.E.128 2 R8 R2 16 1 0x9000 16 0' \
    '0070 ffffffff 0 DEPBAR.LE 0 0 2' '0080 00000001 0 ATOMG.E.ADD 3 R7 R2 R4 4 2 0x500 0' \
    '0000 ffffffff 1 R9 FADD 2 R4 R255 0 0' >kernel-1.traceg
round_trip kernelslist.g
[[ ! -s notes ]] || fail "a clean trace has notes: $(cat notes)"
cmp <(grep . kernelslist.g) out/kernelslist.g
exported=out/kernel-1.traceg
contains $exported '^0000 0000000b 1 R4 LDG.E 1 R2 4 2 0x100 4 -20 0 $'
contains $exported '^0010 0000000b 1 R5 LDG.E 1 R2 4 2 0x100 4 -20 0 $'
contains $exported '^0020 00000ff0 0 STG.E.64 2 R2 R4 8 1 0x2000 -8 0 $'
contains $exported '^0030 00000000 1 R6 LDG.E 1 R2 4 1 0x0 0 0 $'
contains $exported '^0040 00000003 1 R6 LD.E 1 R2 4 1 0xf00000000040 4 0 $'
contains $exported '^0050 00000001 0 ST.E 2 R2 R4 4 1 0xf00001000010 0 0 $'
contains $exported '^0060 ffffffff 0 LDGSTS.E.128 2 R8 R2 16 1 0x9000 16 0 $'
contains $exported '^0070 ffffffff 0 DEPBAR.LE 0 0 2 $'
contains $exported '^0080 00000001 1 R7 ATOMG.E.ADD 2 R2 R4 '
contains $exported ' 1 R9 FADD 1 R4 0 0 $'
contains $exported '^insts = 11$' # the two lines of the LDGSTS are one instruction
cp t.wct clean.wct

# The same trace as people keep it.
same_trace() {
    succeeds warpclock import "$1" -o t.wct
    cmp t.wct clean.wct || fail "$1 gives another trace"
}
for compressor in gzip xz; do
    mkdir "$compressor [x]"
    cp kernelslist.g kernel-1.traceg "$compressor [x]"
    $compressor "$compressor [x]/kernel-1.traceg"
    same_trace "$compressor [x]"
done
mkdir windows
for file in kernelslist.g kernel-1.traceg; do
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' $file | head -c -2; } >windows/$file
done
same_trace windows/kernelslist.g
cp windows/kernelslist.g windows/kernelslist_ctx_0x55.g
succeeds warpclock import windows -o t.wct
contains stderr 'kernelslist.g is one of 2 lists'

# Raw lines with source lines, in any order of warps; lanes that a branch leaves behind.
{
    header 4 '-enable lineinfo = 1'
    printf '%s\n' '1 0 0 1 7 0000 000000ff 1 R1 MOV 0 0' '0 0 0 0 7 0000 ffffffff 1 R1 MOV 0 0' \
        '0 0 0 0 8 0010 0000ffff 0 EXIT 0 0' '1 0 0 1 8 0010 000000ff 0 EXIT 0 0' \
        '0 0 0 0 9 0020 00010000 1 R2 FMUL 1 R1 0' '0 0 0 0 9 0030 ffff0000 0 EXIT 0 0'
} >kernel-2.trace
round_trip kernel-2.trace
contains notes 'no lines for 2 of its 4 warps'
contains $exported '^0020 ffff0000 1 R2 FMUL'
contains $exported '^0040 ffffffff 0 EXIT'
succeeds warpclock info t.wct --code
prints ':9\b.*FMUL|FMUL.*:9\b'

# Tracer 2.0, and a fork's fields.
grouped 6 '0000 ffffffff 0 REPLAY_START 0 0' '0010 ffffffff 1 UR4 UMOV 1 UR63 0 0 0 NoVal' \
    '0020 ffffffff 1 R24 HGMMA.64x64x16.F32 1 R24 1 0 0 0 Val 1 0 1 0' '0030 ffffffff 1 R3 VIADD 1 R3 0 1 0 NoVal 77' \
    '0040 00000001 0 UTMALDG.2D 0 128 0x400 0 256 0 4 0x7000 2 128 0 0 NoVal' >kernel-1.traceg
round_trip .
contains notes 'kernel-1.traceg:20: unknown fields'
contains $exported '^insts = 5$'
contains $exported '^0030 ffffffff 1 R3 IADD3 1 R3 0 0 $'
contains stderr 'HGMMA.* no counterpart'

# A failure names the place, and leaves the old output as it was.
bad() {
    cp clean.wct t.wct
    refuses 1 "$1" warpclock import "${2:-kernelslist.g}" -o t.wct
    cmp t.wct clean.wct
    [[ $(echo t.wct*) == t.wct ]] || fail "files were left: $(echo t.wct*)"
}
grouped 5 '0000 0000000b 1 R4 LDG.E 1 R2 4 0 0x100 0x104' >kernel-1.traceg
bad 'kernel-1.traceg:17: cannot read the addresses'
grouped 5 '0000 ffffffff 1 R1 MOV 0 0' | sed 's/insts = 2/insts = 3/' >kernel-1.traceg
bad 'kernel-1.traceg:19: .*1 lines fewer'
grouped 5 '0000 ffffffff 1 R1 MOV 0 0' | sed 's/= 1,0,0/= 2,0,0/' >kernel-1.traceg
bad 'outside the launch'
grouped 5 '0000 ffffffff 1 R1 MOV 0 0' | head -n 18 >kernel-1.traceg
bad 'cut short'
grouped 5 '0000 ffffffff 1 R1 MOV 0 0' | sed 's/(2,1,1)/(65535,30000,1)/' >kernel-1.traceg
bad 'the grid has 3932100000 warps'
rm kernel-1.traceg
bad 'kernelslist.g:3: cannot find kernel-1.traceg'
for file in 'gzip [x]/kernel-1.traceg.gz' 'xz [x]/kernel-1.traceg.xz'; do
    truncate -s -9 "$file"
    bad 'damaged or cut short' "$file"
done
echo kernel-1.tracez >kernelslist.g
bad 'kernelslist.g:1: cannot find kernel-1.tracez'
bad 'not plain text' clean.wct
refuses 1 'cannot make the folder' warpclock export clean.wct -o no/such/folder

# Files that were cut or saved in other ways.
source "$REPOSITORY/tests/support/traces.sh"
copy_kernel k 2 4 | head -n -2 >CUT.TRACE
succeeds warpclock import CUT.TRACE -o cut-raw.wct
succeeds warpclock info cut-raw.wct
prints 'INCOMPLETE: CUT.TRACE ends before 1 of its 2 warps exit'
printf 'MemcpyHtoD,0x100,64\rCUT.TRACE\r' >mac.g
refuses 1 'mac.g:1: lines end with a lone CR' warpclock import mac.g -o mac.wct
