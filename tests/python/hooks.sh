#!/bin/bash
# What the Python package adds to a PyTorch script: marks, the profiler's region, peak memory and refusals.
source "$(dirname "$0")/../support/python.sh"

succeeds warpclock sim "$SCRIPTS/marked.py" --arch l4 --profile-from-start off --json
# has_mark KERNEL OPERATOR MODULE [backward]
has_mark() {
    json_holds "any(.results[0].kernels[]; (.name | test(\"$1\")) and .torch_operator == \"$2\" and .module == $3
                    and .backward == (\"${4:-}\" != \"\"))"
}
has_mark layer_norm aten::layer_norm '"Sequential.0.norm"'
has_mark Gelu aten::gelu '"Sequential.0.steps.0"'
has_mark sigmoid_kernel aten::sigmoid '"Sequential.0"'
has_mark exp_kernel aten::exp '"Sequential.0"'
has_mark reduce_kernel aten::sum null
has_mark tanh_backward TanhBackward0 '"Sequential.0.steps.1"' backward
has_mark GammaBeta NativeLayerNormBackward0 '"Sequential.0.norm"' backward
has_mark multi_tensor aten::_foreach_add_ '"SGD.step"'
has_mark sin_kernel aten::sin null
json_holds '.results[0].kernels | .[0].range == "step" and all(.name | test("cos_kernel") | not)'
json_holds '.results[0].kernels[-2].range | test("^aten::neg")'
json_holds '.results[0].kernels[-3] | .torch_operator == "aten::abs" and .range == "scoped"'
# The largest tensor has 256 MiB, and the others a few kB. The script survives its request for 1 TiB.
json_holds '.results[0] | .fits and (.peak_memory_bytes - 268435456 | . > 0 and . < 100000)'
contains stderr '^survived'
lacks stderr 'measure the emulator'
contains stderr '^cache: mine/card-'

# A T4 has 16 GB, and an L4 24 GB. The V100 is older than any CUDA 13 wheel.
succeeds warpclock sim "$SCRIPTS/large.py" --arch t4,l4,v100 --json
json_holds '[.results[].fits] == [false, true, null] and .results[0].peak_memory_bytes == 20 * 1073741824'
json_holds '.results[2].error | test("is sm_70.*before sm_75")'
contains stderr "host.s clock measure the emulator"
