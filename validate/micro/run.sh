#!/usr/bin/env bash
# run.sh [TOPIC|TOPIC.EXPERIMENT|all|--list]...: builds the microbenchmarks for the first visible GPU, and runs them.
# Results go to stdout as CSV, and all else to stderr.
set -euo pipefail

refuse() {
    echo "warpclock: $*" >&2
    exit 1
}

find_nvcc() {
    local tools=${CUDA_TOOLS_DIR:-$HOME/.local/share/warpclock/cuda}
    PATH=${CUDA_HOME:+$CUDA_HOME/bin:}$PATH:/usr/local/cuda/bin:$tools/bin command -v nvcc
}

# nvidia-smi numbers the cards by their bus, and CUDA must agree with it.
export CUDA_DEVICE_ORDER=PCI_BUS_ID
visible=${CUDA_VISIBLE_DEVICES:-0}
capability=$(nvidia-smi --id="${visible%%,*}" --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) || capability=
[[ $capability =~ ^[0-9]+\.[0-9]$ ]] ||
    refuse "no NVIDIA GPU or driver was found; check nvidia-smi, or give --from the results of another machine"
target=${capability/./}
((target >= 70)) || refuse "the microbenchmarks need Volta or later, and this GPU is sm_$target; edit a config by hand"
nvcc=$(find_nvcc) || refuse "nvcc was not found; install the CUDA Toolkit, or run 'make cuda-tools'"
grep -qx "sm_$target" <("$nvcc" --list-gpu-code) ||
    refuse "$nvcc cannot compile for sm_$target; point CUDA_HOME at a toolkit that can"
[[ $target != 90 ]] || target=90a

# The folder's name changes with the sources and the compiler, so no stale build is ever used.
cd "$(dirname "${BASH_SOURCE[0]}")"
version=$({ cat ./*.cu ./*.cuh Makefile && "$nvcc" --version; } | cksum | cut -d' ' -f1)
folder=${XDG_CACHE_HOME:-$HOME/.cache}/warpclock/micro-sm_$target-$version
if [[ ! -x $folder/warpclock-micro ]]; then
    echo "Compiling the microbenchmarks for sm_$target, into $folder" >&2
    # make cannot name a file with a space in its path.
    work=$(mktemp -d /tmp/warpclock-micro.XXXXXX)
    trap 'rm -rf "$work"' EXIT
    mkdir -p "$folder"
    make -j "$(nproc)" NVCC="$nvcc" TARGET="$target" FOLDER="$work" >"$folder/log" 2>&1 ||
        refuse "compiling failed; see $folder/log"
    mv "$work/warpclock-micro" "$folder/new.$$"
    mv "$folder/new.$$" "$folder/warpclock-micro"
    rm -rf "$work"
fi
exec "$folder/warpclock-micro" "$@"
