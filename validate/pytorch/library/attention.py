"""Attention through each of PyTorch's three fused back ends. Shapes are batch, heads, tokens and head size."""

from functools import partial

import torch
from case import Launches, add, gradients_of, random
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

Shape = tuple[int, int, int, int]

BACK_ENDS = {
    "flash": SDPBackend.FLASH_ATTENTION,
    "cudnn": SDPBackend.CUDNN_ATTENTION,
    "efficient": SDPBackend.EFFICIENT_ATTENTION,
}


def attend(
    back_end: SDPBackend, causal: bool, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor
) -> torch.Tensor:
    with sdpa_kernel(back_end):
        return functional.scaled_dot_product_attention(query, key, value, is_causal=causal)


def forward(back_end: SDPBackend, shape: Shape, causal: bool) -> Launches:
    return partial(attend, back_end, causal, random(*shape), random(*shape), random(*shape))


def backward(back_end: SDPBackend, shape: Shape) -> Launches:
    return gradients_of(partial(attend, back_end, True), random(*shape), random(*shape), random(*shape))


def decode(back_end: SDPBackend, shape: Shape) -> Launches:
    batch, heads, _, size = shape
    return partial(attend, back_end, False, random(batch, heads, 1, size), random(*shape), random(*shape))


for name, chosen in BACK_ENDS.items():
    add(f"attention_{name}_512x64", forward, chosen, (4, 12, 512, 64), False, cold=name == "flash")
    add(f"attention_{name}_causal_2048x128", forward, chosen, (1, 16, 2048, 128), True)
    add(f"attention_{name}_decode_2048x128", decode, chosen, (4, 16, 2048, 128))
    add(f"attention_{name}_backward_1024x64", backward, chosen, (1, 12, 1024, 64))
