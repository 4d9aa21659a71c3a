"""Convolutions and pooling, through cuDNN and PyTorch's own kernels."""

from functools import partial

import torch
from case import BF16, FP16, FP32, Launches, add, gradients_of, on_random, random
from torch.nn import functional

NHWC, NCHW = torch.channels_last, torch.contiguous_format


def images(dtype: torch.dtype, layout: torch.memory_format, count: int, channels: int, side: int) -> torch.Tensor:
    return random(count, channels, side, side, dtype=dtype).contiguous(memory_format=layout)


def convolve(
    dtype: torch.dtype, layout: torch.memory_format, shape: tuple[int, int, int], filters: tuple[int, int, int]
) -> Launches:
    """`shape` is images, channels and side; `filters` is their count, side and stride."""
    count, side, stride = filters
    weights = images(dtype, layout, count, shape[1], side)
    return partial(functional.conv2d, images(dtype, layout, *shape), weights, stride=stride, padding=side // 2)


def convolve_depthwise(layout: torch.memory_format, count: int, channels: int, side: int) -> Launches:
    inputs, weights = images(FP16, layout, count, channels, side), images(FP16, layout, channels, 1, 3)
    return partial(functional.conv2d, inputs, weights, padding=1, groups=channels)


def convolve_backward() -> Launches:
    inputs, weights = images(BF16, NHWC, 32, 128, 28), images(BF16, NHWC, 128, 128, 3)
    return gradients_of(partial(functional.conv2d, padding=1), inputs, weights)


def max_pool() -> Launches:
    return partial(functional.max_pool2d, images(FP16, NHWC, 8, 64, 112), 3, 2, 1)


add("conv_bf16_3x3_64ch_56", convolve, BF16, NHWC, (32, 64, 56), (64, 3, 1), cold=True)
add("conv_bf16_3x3_256ch_14", convolve, BF16, NHWC, (64, 256, 14), (256, 3, 1))
add("conv_bf16_3x3_320ch_64", convolve, BF16, NHWC, (8, 320, 64), (320, 3, 1))
add("conv_fp16_1x1_256ch_56", convolve, FP16, NHWC, (32, 256, 56), (64, 1, 1))
add("conv_fp16_3x3_stride2", convolve, FP16, NHWC, (32, 128, 56), (128, 3, 2))
add("conv_fp16_7x7_stem", convolve, FP16, NHWC, (8, 3, 224), (64, 7, 2))
add("conv_fp16_3x3_nchw", convolve, FP16, NCHW, (16, 128, 28), (128, 3, 1))
add("conv_tf32_3x3_128ch_28", convolve, FP32, NHWC, (32, 128, 28), (128, 3, 1))
add("conv_depthwise_nhwc", convolve_depthwise, NHWC, 16, 144, 56)
add("conv_depthwise_nchw", convolve_depthwise, NCHW, 8, 96, 56)
add("conv_bf16_3x3_backward", convolve_backward)
add("conv1d_fp16_speech", on_random, partial(functional.conv1d, padding=1), FP16, (4, 80, 3000), (512, 80, 3))
add("max_pool_nhwc", max_pool)
add("average_pool_nchw", on_random, partial(functional.avg_pool2d, kernel_size=2), FP32, (16, 64, 56, 56))
add("global_average_pool", on_random, partial(functional.adaptive_avg_pool2d, output_size=1), FP16, (64, 2048, 7, 7))
add("upsample_nearest", on_random, partial(functional.interpolate, scale_factor=2), FP16, (4, 128, 32, 32))
