#!/bin/bash
# Runs the end-to-end tests that its arguments name, one on each core, and lists those that failed or were skipped.
set -u
readonly SKIPPED_STATUS=77 TIMED_OUT_STATUS=124 TIME_LIMIT_S=600
verdicts=$(mktemp)
trap 'rm -f "$verdicts"' EXIT

run_one() {
    local started=$SECONDS output
    output=$(timeout "$TIME_LIMIT_S" bash "$1" 2>&1 </dev/null)
    case $? in
    0)
        echo "passed   $1 ($((SECONDS - started)) s)"
        echo passed >>"$verdicts"
        ;;
    "$SKIPPED_STATUS")
        echo "SKIPPED  $1: ${output##*$'\n'}"
        echo skipped >>"$verdicts"
        ;;
    "$TIMED_OUT_STATUS") printf 'FAILED   %s: stopped after %d s\n%s\n' "$1" "$TIME_LIMIT_S" "$output" ;;
    *) printf 'FAILED   %s\n%s\n' "$1" "$output" ;;
    esac
}

for test; do
    (($(jobs -pr | wc -l) < $(nproc))) || wait -n
    run_one "$test" &
done
wait

passed=$(grep -c passed "$verdicts") skipped=$(grep -c skipped "$verdicts")
failed=$(($# - passed - skipped))
echo "End-to-end: $passed passed, $skipped skipped, $failed failed"
[[ $failed == 0 ]]
