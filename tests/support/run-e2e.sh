#!/bin/bash
# Runs the end-to-end tests that its arguments name, and lists those that failed or were skipped.
set -u
readonly SKIPPED_STATUS=77 TIME_LIMIT_S=600
passed=0 skipped=0 failed=0

for test; do
    started=$SECONDS
    output=$(timeout "$TIME_LIMIT_S" bash "$test" 2>&1 </dev/null)
    case $? in
    0)
        echo "passed   $test ($((SECONDS - started)) s)"
        passed=$((passed + 1))
        ;;
    "$SKIPPED_STATUS")
        echo "SKIPPED  $test: ${output##*$'\n'}"
        skipped=$((skipped + 1))
        ;;
    *)
        printf 'FAILED   %s\n%s\n' "$test" "$output"
        failed=$((failed + 1))
        ;;
    esac
done

echo "End-to-end: $passed passed, $skipped skipped, $failed failed"
[[ $failed == 0 ]]
