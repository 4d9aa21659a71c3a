#!/bin/bash
# The stand-in runtime, through programs that check themselves or whose output was recorded on an H100.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
PROGRAMS=$REPOSITORY/tests/runtime/programs

# emulates PROGRAM ARCH [WORD]...
emulates() {
    succeeds warpclock emulate "$PROGRAMS/$1.cu" --arch "$2" -o "$1.wct" "${@:3}"
}

for program in misuse printing; do
    emulates $program h100-sxm
    diff "$PROGRAMS/$program.txt" stdout || fail "$program.cu prints what an H100 does not"
done
emulates memory t4
prints '^passed$'
emulates graphs a100
prints '^passed$'
emulates libraries h100-sxm
prints '^passed$'

# -rdc=true is added when nvcc asks for it.
emulates children h100-sxm
prints '^passed$'
contains stderr ': 9 launches'

emulates repeats l4
[[ $(grep -c spoken stdout) == 5 ]] || fail "a launch that prints was skipped"
contains stderr ': 33 launches'

emulates order h100-sxm
printf '%s\n' 'one 1' 'same-stream 2' 'two-streams 1' 'event 2' 'default-between 3' 'non-blocking 1' \
    'host-wait 2' 'diamond 3' 'two-diamonds 6' | diff - <(head -n -1 stdout) || fail "streams are ordered wrongly"
(($(sed -n 's/^host-milliseconds //p' stdout) >= 20)) || fail "events around host code miss its time"
emulates order h100-sxm --default-stream per-thread
prints '^default-between 1$'
