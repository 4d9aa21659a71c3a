#!/bin/bash
# Which of several CUDA Toolkits the build chooses, and what it says that it leaves out.
# shellcheck source=tests/support/e2e.sh
source "$(dirname "$0")/../support/e2e.sh"
needs make

# toolkit NAME RELEASE [FOLDER_OF_CUDA_H [FOLDER_OF_CUPTI_H]]
toolkit() {
    mkdir -p "$1/bin" "$1/${4:-include}"
    install -D /dev/null "$1/${3:-include}/nvtx3/nvToolsExt.h"
    install /dev/null "$1/bin/nvcc"
    echo "#define CUDA_VERSION $2" >"$1/${3:-include}/cuda.h"
    [[ -z ${4:-} ]] || touch "$1/$4/cupti.h"
}
target=targets/$(uname -m)-linux/include
toolkit debian 11080 include include
toolkit ubuntu 12000 include include
toolkit installer 12040 include extras/CUPTI/include
toolkit conda 12090 "$target" "$target"
toolkit bare 12060
toolkit tools 13000 include include

# with TOOLKIT... -- ARGUMENT...: runs make with those to choose from, in that order.
with() {
    local roots=
    while [[ $1 != -- ]]; do
        roots+=" $PWD/$1"
        shift
    done
    shift
    MAKEFLAGS='' succeeds make --silent -C "$REPOSITORY" BUILD="$PWD/build" CUDA_ROOTS="$roots" "$@"
}
# shellcheck disable=SC2016 # make expands these
show=(--eval 'show: ; @echo "$(notdir $(cuda_root)) capture=$(HAVE_CUPTI) emulate=$(HAVE_CUDA)"' show)

with installer tools -- "${show[@]}"
prints '^tools capture=yes emulate=yes$'
with debian bare installer conda -- "${show[@]}"
prints '^installer capture=yes emulate=$'
with conda -- "${show[@]}"
prints '^conda capture=yes emulate=$'

with debian -- capture-library runtime-library
prints 'capture and measure are left out.*debian has CUDA 11\.8\. '
prints 'emulate is left out'
with ubuntu -- capture-library
prints 'need CUDA 12\.4 or later.*ubuntu has CUDA 12\.0\. '
with bare -- capture-library
prints 'bare has CUDA 12\.6 without them'
with -- capture-library
prints 'no toolkit was found'
