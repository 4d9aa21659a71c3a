#!/bin/bash
# Each folder includes only those below it, as docs/architecture.md lists them. The two engines know nothing of each other.
source "$(dirname "$0")/../support/e2e.sh"

while read -r folder allowed; do
    (cd "$REPOSITORY" && grep -rE --include='*.[ch]' '^#include "[a-z]+/' "$folder") >includes
    ! grep -vE "#include \"($folder|${allowed// /|})/" includes || fail "$folder/ includes what it must not"
done <<'END'
common   common
archs    common generated
traces   common
decode   common archs traces
sim      common archs traces decode
model    common archs traces decode
predict  common archs traces sim model
results  common archs traces
api      common archs traces sim model predict results frontend include
END
# A front end may describe operators, and so knows what they are. It does not know how they are timed.
! (cd "$REPOSITORY" && grep -rE --include='*.[ch]' '^#include "(model|sim|predict|results|api|cli)/' frontend |
    grep -vE '"model/(op.h|workload.h|aten/)') || fail "a front end includes an engine"
! (cd "$REPOSITORY" && grep -rE --include='*.[ch]' '^#include "(predict/|api/handles)' cli validate) ||
    fail "a client goes round the API"
