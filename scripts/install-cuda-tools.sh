#!/bin/bash
# Usage: install-cuda-tools.sh FOLDER
# Lays out the parts of CUDA 13.0 that warpclock uses as a toolkit in FOLDER, from NVIDIA's Python wheels. Needs no root.
set -euo pipefail

# nvdisasm and cuobjdump read the code of older compilers too; there are no wheels of them before 13.2.
readonly WHEELS=(
    nvidia-cuda-nvcc==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-nvvm==13.0.88 nvidia-cuda-runtime==13.0.96
    nvidia-cuda-cccl==13.0.85 nvidia-cuda-cupti==13.0.85 nvidia-cuda-nvdisasm==13.2.86 nvidia-cuda-cuobjdump==13.2.86
    nvidia-cuda-profiler-api==13.0.85 nvidia-nvtx==13.0.85 nvidia-cublas==13.1.0.3 nvidia-cuda-nvrtc==13.0.88
)
folder=$1
list=$folder/installed-wheels.txt

if [[ -f $list && $(<"$list") == "${WHEELS[*]}" ]]; then
    echo "The CUDA tools are already in $folder."
    exit 0
fi
if [[ ! -f $list && -n $(ls -A "$folder" 2>/dev/null) ]]; then
    echo "$folder holds other files; remove it, or set CUDA_TOOLS_DIR to another folder." >&2
    exit 1
fi

# Built beside the folder and moved in last, so that an interrupted download leaves no half toolkit.
mkdir -p "$(dirname "$folder")"
staging=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$staging"' EXIT
echo "Installing nvcc, CUPTI, nvdisasm, cuobjdump, the CUDA runtime, cuBLAS, NVRTC and CCCL, under NVIDIA's licence, in $folder"
PIP_ROOT_USER_ACTION=ignore PIP_DISABLE_PIP_VERSION_CHECK=1 \
    python3 -m pip install --quiet --no-deps --only-binary :all: --target "$staging" "${WHEELS[@]}"

toolkit=$staging/nvidia/cu13
for library in "$toolkit"/lib/*.so.*; do
    ln -sf "${library##*/}" "${library%.so.*}.so"
done
ln -s lib "$toolkit/lib64"
echo "${WHEELS[*]}" >"$toolkit/${list##*/}"
rm -rf "$folder"
mv "$toolkit" "$folder"
echo "Done. warpclock and make look there by themselves; run make again to build what needs CUDA."
