# shellcheck shell=bash
# Small traces whose answers are known, for end-to-end tests.

# copy_kernel NAME BLOCKS STRIDE_BYTES [SHARED_BYTES]: in Accel-Sim's text. Each block has one warp, which on line 7
# loads floats that are STRIDE_BYTES apart, on line 8 multiplies them, and on line 9 stores them side by side.
copy_kernel() {
    printf '%s\n' "-kernel name = $1" "-grid dim = ($2,1,1)" '-block dim = (32,1,1)' "-shmem = ${4:-0}" '-nregs = 8' \
        '-binary version = 70' '-accelsim tracer version = 4' '-enable lineinfo = 1'
    for ((block = 0; block < $2; block++)); do
        printf '%d 0 0 0 7 0000 ffffffff 1 R4 LDG.E 1 R2 4 1 0x%x %d\n' $block $((0x10000000 + block * 32 * $3)) "$3"
        printf '%d 0 0 0 8 0010 ffffffff 1 R5 FMUL 1 R4 0\n' $block
        printf '%d 0 0 0 9 0020 ffffffff 0 STG.E 2 R6 R5 4 1 0x%x 4\n' $block $((0x70000000 + block * 128))
        printf '%d 0 0 0 9 0030 ffffffff 0 EXIT 0 0\n' $block
    done
}

# copy_trace FILE NAME BLOCKS STRIDE_BYTES [SHARED_BYTES]
copy_trace() {
    copy_kernel "${@:2}" >kernel.trace
    warpclock import kernel.trace -o "$1"
}

# many_kernels_trace FILE COUNT: each has a name of its own.
many_kernels_trace() {
    mkdir many
    for ((kernel = 1; kernel <= $2; kernel++)); do
        copy_kernel "kernel_number_$kernel" $((1 + kernel % 3)) 4 >"many/kernel-$kernel.trace"
        echo "kernel-$kernel.trace"
    done >many/kernelslist
    warpclock import many -o "$1"
}

# shellcheck disable=SC2016,SC2034 # it must reach the program as it is
HOSTILE_NAME='=</title><script>alert("x")</script>,$(touch pwned)'\''&amp;'
