"""Elementwise arithmetic, copies, random numbers and an optimizer's update."""

from functools import partial

import torch
from case import BF16, FP16, FP32, Launches, add, gradients_of, on_random, random
from torch.nn import functional


def gelu_backward(rows: int, width: int) -> Launches:
    return gradients_of(functional.gelu, random(rows, width))


def causal_mask(heads: int, tokens: int) -> Launches:
    future = torch.ones(tokens, tokens, dtype=torch.bool).triu(1)
    return partial(random(heads, tokens, tokens, dtype=FP16).masked_fill_, future, -1e4)


def adamw(tensors: int, side: int) -> Launches:
    weights = [random(side, side, dtype=FP32).requires_grad_() for _ in range(tensors)]
    for weight in weights:
        weight.grad = torch.randn_like(weight)
    return torch.optim.AdamW(weights, fused=True).step


add("add_bf16_5mb", on_random, torch.add, BF16, (1024, 768), (1024, 768), cold=True)
add("add_fp32_192mb", on_random, torch.add, FP32, (4096, 4096), (4096, 4096))
add("add_bias_broadcast", on_random, torch.add, BF16, (4096, 1024), (1024,))
add("multiply_bf16_48mb", on_random, torch.mul, BF16, (2048, 4096), (2048, 4096))
add("relu_in_place_fp16", on_random, torch.relu_, FP16, (32, 64, 56, 56), cold=True)
add("gelu_bf16", on_random, functional.gelu, BF16, (4096, 3072))
add("gelu_backward_bf16", gelu_backward, 2048, 3072)
add("silu_fp32", on_random, functional.silu, FP32, (1024, 2048), cold=True)
add("cast_fp32_to_bf16", on_random, torch.Tensor.bfloat16, FP32, (4096, 4096))
add("transpose_copy_fp32", on_random, lambda x: x.t().contiguous(), FP32, (2048, 2048))
add("permute_heads_bf16", on_random, lambda x: x.transpose(1, 2).contiguous(), BF16, (8, 512, 12, 64))
add("concatenate_bf16", on_random, lambda *parts: torch.cat(parts, 1), BF16, (4096, 1024), (4096, 512))
add("dropout_bf16", on_random, partial(functional.dropout, p=0.1), BF16, (4096, 1024))
add("random_normal_fp32", on_random, torch.Tensor.normal_, FP32, (4 << 20,))
add("masked_fill_fp16", causal_mask, 16, 512)
add("adamw_fused_6m", adamw, 6, 1024)
