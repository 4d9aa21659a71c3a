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
.BR sim ,
.B sweep
and
.B diff
also take a Python script or CUDA source, and run it on a virtual GPU, with no GPU, driver or root.
A script is unmodified, and runs under the
.B python3
on PATH with stock PyTorch and Triton for CUDA 13:
.PP
.RS
warpclock sim train.py \-\-arch a100,h200 \-\-sample \-\-profile\-from\-start off
.RE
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
.PP
Disassembled kernels, what Triton and torch.compile have built and tuned for each virtual card, and unfinished sweeps are in
.IR ~/.cache/warpclock ,
or under XDG_CACHE_HOME.
That folder can be deleted between runs.
END
