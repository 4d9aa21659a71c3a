#!/bin/bash
# Includes and calls go one way among the files of the emulator's core and its two APIs, and none leads up from the
# core to an API, or from the runtime to the driver.
# A header counts as part of the source file of the same name.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
export LC_ALL=C

for path in "$REPOSITORY"/frontend/emulate/{core,runtime,driver}/*.[ch]; do
    file=${path#"$REPOSITORY"/frontend/emulate/}
    part=${file%.?}
    sed -En "s,^#include \"frontend/emulate/((core|runtime|driver)/.*)\.h\",$part \1,p" "$path" >>includes
    [[ $file == *.c ]] || continue
    nm --portability "$BUILD/pic/frontend/emulate/$part.o" >symbols
    awk -v part="$part" '$2 ~ /^[BDRT]$/ { print $1, part >>"defined" } $2 == "U" { print $1, part >>"used" }' symbols
done
join -o 1.2,2.2 <(sort used) <(sort defined) >calls
contains includes '^runtime/api core/entry$'
contains calls '^runtime/memory core/memory$'

sort -u includes calls >uses
succeeds tsort uses
contains calls '^driver/device runtime/properties$'
lacks uses '^core/.* (runtime|driver)/'
lacks uses '^runtime/.* driver/'
