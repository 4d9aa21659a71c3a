"""Kernels written in Triton. Sizes are whole numbers of tiles."""

from functools import partial

import torch
import triton
import triton.language as tl
from case import FP16, FP32, Launches, add, random


@triton.jit
def swiglu_kernel(gate: tl.tensor, up: tl.tensor, out: tl.tensor, tile: tl.constexpr) -> None:
    at = tl.program_id(0) * tile + tl.arange(0, tile)
    x = tl.load(gate + at).to(tl.float32)
    tl.store(out + at, x * tl.sigmoid(x) * tl.load(up + at))


@triton.jit
def softmax_kernel(rows: tl.tensor, out: tl.tensor, width: tl.constexpr) -> None:
    at = tl.program_id(0) * width + tl.arange(0, width)
    x = tl.load(rows + at)
    powers = tl.exp(x - tl.max(x))
    tl.store(out + at, powers / tl.sum(powers))


@triton.jit
def matmul_kernel(a: tl.tensor, b: tl.tensor, out: tl.tensor, side: tl.constexpr, tile: tl.constexpr) -> None:
    rows = (tl.program_id(0) * tile + tl.arange(0, tile))[:, None]
    columns = (tl.program_id(1) * tile + tl.arange(0, tile))[None, :]
    sums = tl.zeros((tile, tile), tl.float32)
    for first in range(0, side, 64):
        k = first + tl.arange(0, 64)
        sums = tl.dot(tl.load(a + rows * side + k[None, :]), tl.load(b + k[:, None] * side + columns), sums)
    tl.store(out + rows * side + columns, sums.to(tl.float16))


@triton.jit
def attention_kernel(q: tl.tensor, k: tl.tensor, v: tl.tensor, out: tl.tensor, tokens: tl.constexpr) -> None:
    tile = tl.program_id(1) * tokens * 64 + tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)[None, :]
    queries = tl.load(q + tile + tl.program_id(0) * 64 * 64)
    largest, total = tl.full((64,), -1e30, tl.float32), tl.zeros((64,), tl.float32)
    sums = tl.zeros((64, 64), tl.float32)
    for first in range(0, tokens * 64, 64 * 64):
        scores = tl.dot(queries, tl.trans(tl.load(k + tile + first))) * 0.125
        new_largest = tl.maximum(largest, tl.max(scores, 1))
        weights, decay = tl.exp(scores - new_largest[:, None]), tl.exp(largest - new_largest)
        sums = tl.dot(weights.to(tl.float16), tl.load(v + tile + first), sums * decay[:, None])
        largest, total = new_largest, total * decay + tl.sum(weights, 1)
    tl.store(out + tile + tl.program_id(0) * 64 * 64, (sums / total[:, None]).to(tl.float16))


def swiglu(count: int) -> Launches:
    gate = random(count)
    return partial(swiglu_kernel[(count // 1024,)], gate, random(count), torch.empty_like(gate), 1024)


def softmax(rows: int, width: int) -> Launches:
    inputs = random(rows, width, dtype=FP32)
    return partial(softmax_kernel[(rows,)], inputs, torch.empty_like(inputs), width)


def matmul(side: int, tile: int, warps: int) -> Launches:
    a, b, out = (random(side, side, dtype=FP16) for _ in range(3))
    return partial(matmul_kernel[side // tile, side // tile], a, b, out, side, tile, num_warps=warps, num_stages=3)


def attention(heads: int, tokens: int) -> Launches:
    q, k, v, out = (random(heads, tokens, 64, dtype=FP16) for _ in range(4))
    return partial(attention_kernel[tokens // 64, heads], q, k, v, out, tokens)


add("triton_swiglu", swiglu, 1024 * 11008)
add("triton_softmax_2048x1024", softmax, 2048, 1024, cold=True)
add("triton_matmul_1024", matmul, 1024, 64, 4)
add("triton_matmul_3072", matmul, 3072, 128, 8)
add("triton_attention_1024x64", attention, 24, 1024)
