# shellcheck shell=bash
# What end-to-end tests share. A test is a script in tests/e2e/ that sources this file, and then runs in a scratch
# folder with `warpclock` on its PATH. It stops at the first check that fails.
set -euo pipefail

REPOSITORY=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$(cd "$REPOSITORY" && cd "${BUILD:-build}" && pwd)
# CUDA_BIN is of the toolkit that make chose, which need not be the first on PATH.
PATH=$BUILD:${CUDA_BIN:+$CUDA_BIN:}$PATH:${CUDA_TOOLS_DIR:-$HOME/.local/share/warpclock/cuda}/bin
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH"

# fail MESSAGE
fail() {
    echo "${BASH_SOURCE[-1]}:${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# skip REASON: ends the test, which the summary then lists as skipped.
skip() {
    echo "$*"
    exit 77
}

# needs PROGRAM...
needs() {
    for program; do
        command -v "$program" >/dev/null || skip "needs $program"
    done
}

# The emulator is built, and its tests compile, only with CUDA 13 or later.
needs_emulator() {
    [[ -f $BUILD/libwarpclock-runtime.so ]] || skip "needs CUDA 13"
    needs nvcc nvdisasm
}

# needs_data PATH: a file or folder under WARPCLOCK_DATA.
needs_data() {
    [[ -n ${WARPCLOCK_DATA:-} && -e $WARPCLOCK_DATA/$1 ]] || skip "needs $1 under WARPCLOCK_DATA"
}

# exits STATUS COMMAND...: leaves what it printed in the files `stdout` and `stderr`.
exits() {
    local wanted=$1 status=0
    shift
    "$@" >"$SCRATCH/stdout" 2>"$SCRATCH/stderr" || status=$?
    [[ $status == "$wanted" ]] || fail "'$*' exited with $status, not $wanted: $(tail -n 20 "$SCRATCH/stderr")"
}

# succeeds COMMAND...
succeeds() {
    exits 0 "$@"
}

# contains FILE REGEX
contains() {
    grep -Eq -- "$2" "$1" || fail "no '$2' in $1: $(head -n 40 "$1")"
}

# lacks FILE REGEX
lacks() {
    [[ -f $1 ]] || fail "no file $1"
    ! grep -Eq -- "$2" "$1" || fail "'$2' is in $1: $(grep -E -m 5 -- "$2" "$1")"
}

# prints REGEX: the last command's stdout has it.
prints() {
    contains "$SCRATCH/stdout" "$1"
}

# json_holds JQ_CONDITION: of the last command's stdout.
json_holds() {
    jq -e "$1" "$SCRATCH/stdout" >/dev/null || fail "not true: $1: $(head -n 40 "$SCRATCH/stdout")"
}

# refuses STATUS REGEX COMMAND...: one line on stderr that matches, and nothing on stdout.
refuses() {
    local status=$1 pattern=$2
    shift 2
    exits "$status" "$@"
    contains "$SCRATCH/stderr" "$pattern"
    [[ $(wc -l <"$SCRATCH/stderr") == 1 ]] || fail "'$*' said more than one line: $(cat "$SCRATCH/stderr")"
    [[ ! -s $SCRATCH/stdout ]] || fail "'$*' printed results: $(head "$SCRATCH/stdout")"
}
