"""Layers of models, chosen after the last change to the timing model."""

from functools import partial

import torch
from case import BF16, FP16, FP32, add, on_random
from torch.nn import functional


def strided_conv(images: torch.Tensor, filters: torch.Tensor) -> torch.Tensor:
    return functional.conv2d(images.permute(0, 3, 1, 2), filters.permute(0, 3, 1, 2), stride=2, padding=1)


def gated_silu(both: torch.Tensor) -> torch.Tensor:
    gate, up = both.chunk(2, dim=-1)
    return functional.silu(gate) * up


causal_attention = partial(functional.scaled_dot_product_attention, is_causal=True)

add("linear_fp16_1800x2560x2560", on_random, functional.linear, FP16, (1800, 2560), (2560, 2560))
add("linear_bf16_320x9216x3584", on_random, functional.linear, BF16, (320, 3584), (9216, 3584))
add("conv_fp16_stride2_160ch_56", on_random, strided_conv, FP16, (16, 56, 56, 160), (320, 3, 3, 160))
add("attention_bf16_causal_1280x96", on_random, causal_attention, BF16, *[(2, 12, 1280, 96)] * 3)
add("gated_silu_bf16_1400x5632", on_random, gated_silu, BF16, (1400, 2 * 5632))
add("variance_fp32_3500x1792", on_random, partial(torch.var, dim=-1), FP32, (3500, 1792))
add("average_pool_fp32_48ch_144", on_random, partial(functional.avg_pool2d, kernel_size=2), FP32, (6, 48, 144, 144))
