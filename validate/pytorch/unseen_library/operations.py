"""Library kernels, which the timing model was never tuned on."""

from functools import partial

import torch
from case import BF16, FP16, FP32, add, on_random
from torch.nn import functional


def conv_channels_last(images: torch.Tensor, filters: torch.Tensor) -> torch.Tensor:
    return functional.conv2d(images.permute(0, 3, 1, 2), filters.permute(0, 3, 1, 2), padding=2)


attention = functional.scaled_dot_product_attention

add("linear_bf16_3000x5120x1280", on_random, functional.linear, BF16, (3000, 1280), (5120, 1280))
add("linear_fp16_96x6144x7168", on_random, functional.linear, FP16, (96, 7168), (6144, 7168))
add("bmm_fp16_24x384x640x96", on_random, torch.bmm, FP16, (24, 384, 96), (24, 96, 640))
add("conv_bf16_5x5_96ch_40", on_random, conv_channels_last, BF16, (12, 40, 40, 96), (192, 5, 5, 96))
add("attention_fp16_1500x64", on_random, attention, FP16, *[(1, 20, 1500, 64)] * 3)
add("log_softmax_bf16_3000x2500", on_random, partial(torch.log_softmax, dim=-1), BF16, (3000, 2500))
add("lerp_fp32_7m", on_random, torch.lerp, FP32, *[(7_000_000,)] * 3)
