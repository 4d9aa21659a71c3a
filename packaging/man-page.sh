#!/bin/bash
# Usage: man-page.sh PROGRAM
# Prints the manual page. The commands' parts come from --help, so that they cannot fall behind.
set -euo pipefail
program=$1

escape() {
    sed 's/\\/\\e/g; s/-/\\-/g; s/'\''/\\(aq/g; s/^\./\\\&./'
}

cat <<END
.TH WARPCLOCK 1 "" "$("$program" --version)"
.SH NAME
warpclock \- predict how long CUDA kernels take on a GPU, and why
.SH SYNOPSIS
.B warpclock
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
A trace of a program comes from a real GPU
.RB ( capture ),
from the CPU
.RB ( emulate )
or from Accel\-Sim
.RB ( import ).
.B sim
replays it on a model of any GPU, and
.B model
predicts by formula.
.PP
.B capture
and
.B emulate
run the given program with your rights, as do the other commands when they are given a program or its source.
.SH COMMANDS
END
"$program" --help | sed -n 's/^  \([a-z]*\)  *\(.*\)/\1 \2/p' | while read -r command summary; do
    echo ".SS $command: $(escape <<<"$summary")"
    "$program" "$command" --help | escape | awk '
        /^  (\\-.|  )  \\-\\-/ { sub(/^ +/, ""); sub(/  \\-\\-/, ", \\-\\-"); split($0, parts, /  +/)
                                 print ".TP\n\\fB" parts[1] "\\fR\n" parts[2]; next }
        /^$/ { print ".PP"; next }
        { print }'
done
cat <<END
.SH EXIT STATUS
0 when done, 1 on a failure, 2 for wrong usage.
.SH FILES
The manual, examples, configs and sample traces are in
.IR share/warpclock ,
beside the folder of the program.
END
