#!/bin/bash
# An installed tree works wherever it is moved: the program, the C API, the manual page and completion.
source "$(dirname "$0")/../support/e2e.sh"
[[ -f $BUILD/lib/libwarpclock.so.0 ]] || skip "needs 'make library'"

run_make() {
    succeeds env -u MAKEFLAGS make -C "$REPOSITORY" BUILD="${BUILD#"$REPOSITORY"/}" DESTDIR="$SCRATCH/staged here" PREFIX=/opt "$@"
}
run_make install
cp -a 'staged here/opt' moved
run_make uninstall
[[ -z $(find 'staged here' ! -type d) ]] || fail "uninstall left $(find 'staged here' ! -type d)"
# shellcheck disable=SC2088 # as a shell that does not expand it passes it on
HOME=/home/me run_make --dry-run uninstall DESTDIR= 'PREFIX=~/my tools'
prints '"/home/me/my tools/bin/warpclock"'

PATH=$SCRATCH/moved/bin:$PATH
data=moved/share/warpclock
trace=$data/traces/corpus/plain/transpose_padded_1024.wct
succeeds warpclock validate --arch h100 --case '^transpose_padded_1024:'
succeeds warpclock sim $trace --arch h100 --json
time_us=$(printf '%.3f' "$(jq '.results[0].time_us' stdout)")

succeeds nm --dynamic --defined-only moved/lib/libwarpclock.so
lacks stdout ' [A-Z] ([^w]|w[^c]|wc[^_])'
succeeds nm --dynamic --undefined-only moved/lib/libwarpclock.so
lacks stdout ' (exit|printf|puts|stdout|stderr)@'
succeeds nm moved/lib/libwarpclock.so
lacks stdout ' [bB] ([^_c]|c[^o])' # no variable but the C runtime's __bss_start, _end and completed
read -ra flags < <(PKG_CONFIG_PATH=$SCRATCH/moved/lib/pkgconfig pkg-config --cflags --libs warpclock)
succeeds cc -Wall -Wextra -Werror $data/examples/api/l2_sizes.c "${flags[@]}"
succeeds ./a.out $trace
prints "^50 MiB: $time_us us"
refuses 1 absent.wct ./a.out absent.wct
LD_LIBRARY_PATH=moved/lib succeeds python3 $data/examples/api/compare_gpus.py $trace t4 h100
prints "^h100: $time_us us"

# A program that has a decimal comma reads the built-in configs alike.
succeeds localedef -i de_DE -f ISO-8859-1 ./comma
LOCPATH=$SCRATCH LD_LIBRARY_PATH=moved/lib succeeds python3 -c 'import locale, runpy, sys
locale.setlocale(locale.LC_ALL, "comma")
runpy.run_path(sys.argv.pop(1), run_name="__main__")' $data/examples/api/compare_gpus.py $trace h100
prints "^h100: $time_us us"

# Its JSON is the command's, byte for byte, in that locale too.
LOCPATH=$SCRATCH succeeds python3 -c 'import ctypes, locale, sys
locale.setlocale(locale.LC_ALL, "comma")
library = ctypes.CDLL("moved/lib/libwarpclock.so")
def call(name, *arguments):
    function = getattr(library, name)
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*arguments, None))
gpu = call("wc_gpu_load", b"h100")
for result in (call("wc_simulate", call("wc_trace_open", sys.argv[1].encode()), gpu, None),
               call("wc_model_operator", b"gemm m=512 n=512 k=512", gpu, None)):
    sys.stdout.buffer.write(ctypes.string_at(call("wc_result_json", result)))' $trace
{
    moved/bin/warpclock sim $trace --arch h100 --json
    moved/bin/warpclock model gemm m=512 n=512 k=512 --arch h100 --json
} | cmp - stdout || fail "wc_result_json differs from --json"

contains moved/share/man/man1/warpclock.1 '^\.SS sweep: '
contains moved/share/man/man1/warpclock.1 '^\\fB\\-\\-vary KEY=VALUES\\fR$'

# completes LINE CHOICE
completes() {
    COMP_LINE=$1 COMP_POINT=${#1}
    read -ra COMP_WORDS <<<"$1"
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _warpclock warpclock "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    [[ ${COMPREPLY[*]} == "$2" ]] || fail "'$1' completes to '${COMPREPLY[*]}'"
}
# shellcheck disable=SC1091
source moved/share/bash-completion/completions/warpclock
set +e
completes 'warpclock sw' sweep
completes 'warpclock sim t.wct --ht' --html
completes 'warpclock sim t.wct --arch t4,rtx4' t4,rtx4090
completes 'warpclock sweep t.wct --vary dram.bandw' dram.bandwidth=
