#!/bin/bash
# The emulator stops at a mistake in any memory space or wait, and at an instruction that it lacks.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
SOURCE=$REPOSITORY/tests/emulate/programs/faults.cu
succeeds nvcc -gencode=arch=compute_90a,code=sm_90a -lineinfo -cudart shared "$SOURCE" -o faults

# stops KERNEL REGEX: at the line that ends with the kernel's name, if there is one.
stops() {
    local line
    line=$(grep -n "// $1\$" "$SOURCE" | cut -d: -f1 || true)
    refuses 1 "faults\.cu:${line:-[0-9]+}: kernel $1, block \(0,0,0\), $2" \
        warpclock emulate faults --arch h100 -o t.wct -- "$1"
}

stops shared_after "thread \(63,0,0\): out-of-bounds write of 4 bytes at shared .* offset 256 of the block's 256 bytes"
stops shared_before "thread \(0,0,0\): out-of-bounds read of 4 bytes at shared .* offset -4 of the block's 256 bytes"
stops shared_misaligned 'thread \(1,0,0\): misaligned read of 8 bytes at shared .* no multiple of 8'
stops local_after "thread \(16,0,0\): out-of-bounds write of 4 bytes at local .* offset 64 of the thread's 64 bytes"
stops constant_after 'thread \(8,0,0\): out-of-bounds read of 4 bytes at constant address 0x20'
stops freed 'thread \([0-9]+,0,0\): out-of-bounds atomic update of 4 bytes at global .* freed'
stops recursion 'thread \(0,0,0\): .* the stack has overflowed'
stops two_barriers 'thread \(0,0,0\): deadlock: barrier 1 .* 32 of 64 .* thread \(32,0,0\) waits at .*faults\.cu'
stops divergent_barrier 'thread .*: deadlock: this __syncthreads can never complete.* waits at'
stops unequal_masks 'thread \(0,0,0\): deadlock: the warp barrier .* thread \(1,0,0\) waits at'
stops short_of_arrivals 'thread \(0,0,0\): deadlock: it waits for a barrier or a value'
stops trapping 'thread \(33,0,0\): .*trap'
stops wild_call 'thread \(0,0,0\): .*(holds no code|out-of-bounds read .* constant)'
stops texture_fetch 'thread \(0,0,0\): .* does not support .*TLD.*warpclock capture'
stops tensor_copy 'thread \(0,0,0\): this tensor copy has another number of dimensions than its tensor map'
stops half_a_warpgroup 'thread \(0,0,0\): deadlock: this wgmma can never start'
