#!/bin/bash
# Usage: install-cuda-headers.sh RELEASE FOLDER
# Lays out the headers and the CUPTI of a CUDA release as a toolkit without programs, from NVIDIA's Python wheels.
set -euo pipefail

release=$1 folder=$2
[[ ! -d $folder ]] || exit 0
if [[ $release == 12.* ]]; then
    wheels=(nvidia-cuda-{runtime,cupti,nvcc}-cu12 nvidia-nvtx-cu12)
else
    wheels=(nvidia-cuda-{runtime,cupti,crt} nvidia-nvtx)
fi

mkdir -p "$(dirname "$folder")"
staging=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$staging"' EXIT
PIP_ROOT_USER_ACTION=ignore PIP_DISABLE_PIP_VERSION_CHECK=1 \
    python3 -m pip install --quiet --no-deps --no-compile --only-binary :all: --target "$staging" "${wheels[@]/%/==$release.*}"
mkdir -p "$staging/toolkit/lib"
cp -R "$staging"/nvidia/*/include "$staging/toolkit"
cp "$staging"/nvidia/*/lib/libcupti.so.* "$staging/toolkit/lib"
mv "$staging/toolkit" "$folder"
