#!/bin/bash
# A trace with library calls, PyTorch's marks and a peak of memory, through every command. tests/traces/calls_test.c
# says what it holds: two layers and a head of 512 x 1024 inputs, a gradient, and three small kernels.
# shellcheck disable=SC2016 # jq's variables
source "$(dirname "$0")/../support/e2e.sh"
needs jq
cp "$REPOSITORY/tests/traces/library-calls.wct" step.wct

succeeds warpclock info step.wct --verify
succeeds warpclock info step.wct
prints 'launches: 7 \(untraced: 0\)'
prints 'peak memory +21.5 GB in tensors'
prints 'conv_wgrad: x fp32 2x8x50, dy fp32 2x16x50 -> dw fp32 16x8x5; pad_w=2 math=tf32'
succeeds warpclock info step.wct --json
json_holds '.library_calls == 4 and .untraced_kernels == 0 and .kernels[0].call.tensors[1].strides == [1, 1024]'
succeeds warpclock trim step.wct --kernel Gemm -o products.wct
succeeds warpclock export step.wct -o exported
contains stderr 'library calls .* left out, such as cublasGemmEx'

for command in sim model; do
    succeeds warpclock "$command" step.wct --arch a100,t4 --json --strict
    json_holds '.results[0] | .coverage == 1 and .peak_memory_bytes == 20 * 1024 * 1024 * 1024 and .fits'
    json_holds '.results[1].fits == false'
    json_holds '.results[0].kernels[0] | .method == "model" and .operator.flops == 2 * 512 * 1024 * 1024 and
        .torch_operator == "aten::linear" and .module == "Net.h.0.up" and .backward == false'
    json_holds '.results[0] | ([.kernels[].time_us] | add) as $all | [[.by_operator[].time_us], [.by_module[].own_us]] |
        all(add - $all | fabs < 1e-3)'
    json_holds '.results[0] | ([.kernels[].energy_j] | add) / .energy_j - 1 | fabs < 1e-4'
    json_holds '.results[0].by_module | map(select(.name == "Net.h.0-1.up"))[0].launches == 2'
done

succeeds warpclock sim step.wct --arch a100 --html step.html
prints '^aten::linear +3 '
prints '^  h.0-1 +4 '
prints '^    up +2 '
prints '^gemm m=512 n=1024 k=1024 dtype=bf16 +2 '
prints 'Memory +21.5 GB +of tensors at once, which fit'
prints 'Library calls take [0-9]+% of the time \(4 of 7 launches\)'
contains step.html 'By module, on a100'
contains step.html '=stem&#60;b&#62;'
lacks step.html 'stem<b>'
succeeds warpclock sim step.wct --arch a100 --details --lines
prints 'PyTorch +ConvolutionBackward0 in Net.=stem<b>, backward'
succeeds warpclock sim step.wct --arch t4,a100,h100
prints '^t4 +does not fit'
prints '^PyTorch operator +Launches +a100-sxm-80gb +h100-sxm$'
succeeds warpclock sim step.wct --arch a100 --csv
prints ',aten::linear,Net.head,false,"gemm m=512 n=4096 k=1024 dtype=bf16'
succeeds warpclock model step.wct --arch a100,h100 --by module --csv
prints '^h100-sxm,,Net.h.0-1.act,3,2,0,'
succeeds warpclock sim step.wct --arch a100 --by operator
prints '^add_kernel +1 '
lacks stdout '^Module|^Kernel'
refuses 2 'operator or module' warpclock sim step.wct --arch a100 --by layer
refuses 1 'no launch .* is marked' warpclock model gemm m=8 n=8 k=8 --arch a100 --by module
succeeds warpclock diff step.wct --arch a100,h100 --json
json_holds '[.differences[] | select(.kind == "operator" or .kind == "module").label] | index("aten::linear") and index("Net.head")'

# A key that only one of the two engines reads is taken, and a note says what it leaves unchanged.
succeeds warpclock sim step.wct --arch a100 --set library.split_k=false
prints "engine that times the program's own kernels does not read library.split_k"
succeeds warpclock sim step.wct --arch a100 --set l2.replacement=random
prints 'engine that times library calls does not read l2.replacement'
succeeds warpclock trim step.wct --kernel gelu -o kernels.wct
refuses 2 'does not read library.split_k' warpclock sim kernels.wct --arch a100 --set library.split_k=false

# The products are bound by the tensor cores of 108 SMs at 1,410 MHz, and the sweep's stored results keep the marks.
for _ in first again; do
    succeeds warpclock sweep products.wct --arch a100 --vary tensor.bf16=0.125x,0.25x --state state --json
    json_holds '.results | all(.time_us / (512 * 1024 * 6144 / (.set["tensor.bf16"] | tonumber) / 108 / 1410) | . > 1 and . < 1.6)'
    json_holds '.results[1].by_module[0].name == "Net"'
done
