#!/bin/bash
# A long run shows the time left, and Ctrl-C gives the launches that have ended.
source "$(dirname "$0")/../support/e2e.sh"
trace=$REPOSITORY/traces/corpus/steps/gpt2_training_2x512.wct

# interrupt_at REGEX COMMAND...: sends SIGINT once stderr has that, and expects status 1.
interrupt_at() {
    local pattern=$1 status=0
    shift
    : >stderr
    "$@" >stdout 2>stderr &
    until grep -Eq "$pattern" stderr; do
        kill -0 $! || fail "ended without '$pattern': $(cat stderr)"
        sleep 0.1
    done
    kill -INT $!
    wait $! || status=$?
    [[ $status == 1 ]] || fail "exited with $status: $(cat stderr)"
}

interrupt_at '[0-9]+%, about [0-9.]+ (s|min|h) left' warpclock sim "$trace" --arch h100,h200 --threads 1 --json --html page.html
contains stderr 'interrupted, so the results are partial'
json_holds '.results[0] | .interrupted and .total == "partial" and .coverage < 0.98 and
    (.kernels | length > 0 and length < 427 and all(.method == "sim" and .time_us > 0))'
json_holds '.results[1] | .interrupted and .time_us == null'
contains page.html 'Partial total: the run was interrupted'

# A point that was cut short is not kept.
interrupt_at 'left' warpclock sweep "$trace" --arch h100 --vary l2.size=25MiB,50MiB --threads 1 --state state
prints '\(partial\)'
[[ -z $(ls -A state) ]] || fail "a partial point was saved"
