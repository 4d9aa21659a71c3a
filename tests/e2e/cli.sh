#!/bin/bash
# What all commands share: help, suggestions, exit status and a failed write.
source "$(dirname "$0")/../support/e2e.sh"

succeeds warpclock --version
prints '^warpclock [0-9]+\.[0-9]+\.[0-9]+$'

succeeds warpclock --help
mapfile -t commands < <(awk '/^  [a-z]/ { print $1 }' stdout)
((${#commands[@]} > 1)) || fail "--help lists no commands"
for command in "${commands[@]}"; do
    succeeds warpclock "$command" --help
    prints "^Usage: warpclock $command"
    refuses 2 "unknown option '--no-such-thing'" warpclock "$command" --no-such-thing
done
succeeds warpclock help archs
prints '--parameters'

exits 2 warpclock
contains stderr '^Usage: '
refuses 2 "unknown command 'acrhs'; did you mean 'archs'" warpclock acrhs
refuses 2 'did you mean --json' warpclock archs --jsno
refuses 2 '--set needs a value' warpclock archs h100 --set
refuses 2 '--set needs a value' warpclock archs h100 --set --json
refuses 2 "did you mean 'sim'" warpclock simulate
refuses 2 '--json takes no value' warpclock archs --json=yes
refuses 2 'unknown command .\\x1b\[2J' warpclock $'\e[2J'
refuses 1 'cannot write the results' bash -c 'warpclock archs >/dev/full'
