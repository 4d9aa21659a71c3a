#!/usr/bin/env bash
# traces.sh SUITE FOLDER [CASE]...: captures a suite on the GPU at hand, into FOLDER/SUITE/CASE.wct.
# Traces that are there already are kept, so a second run makes only what is missing. JOBS programs run at once, each
# for at most CAPTURE_SECONDS. PyTorch starts slowly, so its programs take several cases, which NVTX ranges tell apart.
# shellcheck source=validate/scripts/suite.sh
source "$(dirname "$0")/suite.sh" "$@"
jobs=${JOBS:-$(nproc)}

trace_of() {
    echo "$folder/$suite/$1.wct"
}

missing_cases() {
    "${program[@]}" list "${chosen[@]}" | while read -r name; do
        [[ -f $(trace_of "$name") ]] || echo "$name"
    done
}

# capture CASE...
capture() {
    local together=$work/$1.wct log=$work/$1.log unfinished=
    timeout "${CAPTURE_SECONDS:-600}" "$warpclock" capture -o "$together" --profile-from-start off -- \
        "${program[@]}" once "$@" >"$log" 2>&1 || unfinished=$(sed -n 's/^case //p' "$log" | tail -n 1)
    for name; do
        [[ $name == "$unfinished" ]] ||
            "$warpclock" trim "$together" --range "$name" --source-root "$repository" "${trim_options[@]}" \
                -o "$(trace_of "$name")" 2>>"$log" || true
    done
}

mkdir -p "$folder/$suite"
missing_cases >"$work/wanted"
mapfile -t wanted <"$work/wanted"
if [[ ${program[0]} == python3 ]]; then
    programs=$((jobs < ${#wanted[@]} ? jobs : ${#wanted[@]})) trim_options=(--no-listing)
else
    programs=${#wanted[@]} trim_options=()
fi

for ((turn = 0; turn < programs; turn++)); do
    ((turn < jobs)) || wait -n || true
    share=()
    for ((i = turn; i < ${#wanted[@]}; i += programs)); do
        share+=("${wanted[i]}")
    done
    capture "${share[@]}" &
done
wait

status=0
for name in "${wanted[@]}"; do
    [[ -f $(trace_of "$name") ]] || { echo "$name was not captured" >&2 && status=1; }
done
exit $status
