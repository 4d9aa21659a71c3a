"""Softmax, normalizations and reductions."""

from functools import partial

import torch
from case import BF16, FP16, FP32, Launches, add, gradients_of, on_random, random
from torch.nn import functional


def layer_norm(rows: torch.Tensor, gain: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return functional.layer_norm(rows, gain.shape, gain, bias)


def layer_norm_backward(rows: int, width: int) -> Launches:
    return gradients_of(layer_norm, random(rows, width), random(width), random(width))


def softmax_backward(rows: int, width: int) -> Launches:
    return gradients_of(partial(torch.softmax, dim=-1), random(rows, width))


def batch_norm(shape: tuple[int, ...], training: bool) -> Launches:
    return partial(torch.nn.BatchNorm2d(shape[1]).requires_grad_(False).train(training), random(*shape, dtype=FP32))


def cross_entropy(rows: int, classes: int) -> Launches:
    return partial(functional.cross_entropy, random(rows, classes, dtype=FP32), torch.randint(classes, (rows,)))


add("softmax_bf16_8192x512", on_random, partial(torch.softmax, dim=-1), BF16, (8192, 512), cold=True)
add("softmax_fp32_2048x4096", on_random, partial(torch.softmax, dim=-1), FP32, (2048, 4096))
add("softmax_fp16_64x50257", on_random, partial(torch.softmax, dim=-1), FP16, (64, 50257))
add("softmax_backward_8192x1024", softmax_backward, 8192, 1024)
add("cross_entropy_256x32000", cross_entropy, 256, 32000)
add("layer_norm_bf16_4096x768", on_random, layer_norm, BF16, (4096, 768), (768,), (768,), cold=True)
add("layer_norm_fp32_2048x4096", on_random, layer_norm, FP32, (2048, 4096), (4096,), (4096,))
add("layer_norm_backward_4096x1024", layer_norm_backward, 4096, 1024)
add("rms_norm_bf16_2048x4096", on_random, lambda x, g: functional.rms_norm(x, g.shape, g), BF16, (2048, 4096), (4096,))
add("group_norm_fp16", on_random, partial(functional.group_norm, num_groups=32), FP16, (2, 320, 64, 64))
add("batch_norm_training", batch_norm, (32, 64, 56, 56), True)
add("batch_norm_inference", batch_norm, (16, 256, 28, 28), False)
add("sum_fp32_all_96mb", on_random, torch.sum, FP32, (24 << 20,))
add("sum_bf16_rows", on_random, partial(torch.sum, dim=1), BF16, (4096, 2048), cold=True)
add("sum_fp32_columns", on_random, partial(torch.sum, dim=0), FP32, (8192, 1024))
add("variance_fp32_rows", on_random, partial(torch.var, dim=1), FP32, (4096, 1024))
add("argmax_bf16_32x128256", on_random, partial(torch.argmax, dim=1), BF16, (32, 128256))
add("norm_fp32_4m", on_random, torch.linalg.vector_norm, FP32, (4 << 20,))
add("cumsum_fp32_4m", on_random, partial(torch.cumsum, dim=0), FP32, (4 << 20,))
add("cumsum_fp32_rows", on_random, partial(torch.cumsum, dim=1), FP32, (1024, 1024))
