"""The kernels that pass over a matrix. A change to one outdates its stored timings and captures."""

import triton
import triton.language as tl


@triton.jit
def softmax(
    x: tl.tensor, weights: tl.tensor, out: tl.tensor, rows: tl.tensor, width: tl.tensor, span: tl.constexpr
) -> None:
    columns = tl.arange(0, span)
    at = tl.program_id(0) * width + columns
    values = tl.load(x + at, columns < width, float("-inf")).to(tl.float32)
    powers = tl.exp(values - tl.max(values))
    tl.store(out + at, powers / tl.sum(powers), columns < width)


@triton.jit
def normalized(values: tl.tensor, inside: tl.tensor, width: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    centred = tl.where(inside, values - tl.sum(values) / width, 0.0)
    scale = tl.rsqrt(tl.sum(centred * centred) / width + 1e-5)
    return centred * scale, scale


@triton.jit
def layer_norm(
    x: tl.tensor, weights: tl.tensor, out: tl.tensor, rows: tl.tensor, width: tl.tensor, span: tl.constexpr
) -> None:
    columns = tl.arange(0, span)
    at, inside = tl.program_id(0) * width + columns, columns < width
    values, _ = normalized(tl.load(x + at, inside, 0.0).to(tl.float32), inside, width)
    tl.store(out + at, values * tl.load(weights + columns, inside), inside)


@triton.jit
def layer_norm_backward(
    x: tl.tensor, weights: tl.tensor, out: tl.tensor, rows: tl.tensor, width: tl.tensor, span: tl.constexpr
) -> None:
    """The rows in reverse stand for the gradient. That of the weights is added up in 32 parts, behind them."""
    columns = tl.arange(0, span)
    at, inside = tl.program_id(0) * width + columns, columns < width
    values, scale = normalized(tl.load(x + at, inside, 0.0).to(tl.float32), inside, width)
    gradient = tl.load(x + (rows - 1 - tl.program_id(0)) * width + columns, inside, 0.0).to(tl.float32)
    scaled = gradient * tl.load(weights + columns, inside, 0.0)
    tl.store(out + at, (scaled - (values * tl.sum(values * scaled) + tl.sum(scaled)) / width) * scale, inside)
    tl.atomic_add(weights + (1 + tl.program_id(0) % 32) * width + columns, gradient * values, inside, sem="relaxed")


@triton.jit
def prefix_sums(
    x: tl.tensor, weights: tl.tensor, out: tl.tensor, rows: tl.tensor, width: tl.tensor, span: tl.constexpr
) -> None:
    columns = tl.arange(0, span)
    at = tl.program_id(0) * width + columns
    tl.store(out + at, tl.cumsum(tl.load(x + at, columns < width, 0.0).to(tl.float32)), columns < width)


@triton.jit
def cross_entropy(
    x: tl.tensor,
    weights: tl.tensor,
    out: tl.tensor,
    rows: tl.tensor,
    width: tl.tensor,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
) -> None:
    own = tl.program_id(0) * tile_m + tl.arange(0, tile_m)
    largest, total = tl.full((tile_m,), -1e30, tl.float32), tl.zeros((tile_m,), tl.float32)
    for first in range(0, width, tile_n):
        columns = first + tl.arange(0, tile_n)[None, :]
        values = tl.load(x + own[:, None] * width + columns, (own[:, None] < rows) & (columns < width), -1e4)
        new_largest = tl.maximum(largest, tl.max(values, 1))
        total = total * tl.exp(largest - new_largest) + tl.sum(tl.exp(values - new_largest[:, None]), 1)
        largest = new_largest
    chosen = tl.load(x + own * width + own * 7 % width, own < rows)
    tl.store(out + own, largest + tl.log(total) - chosen, own < rows)


@triton.jit
def gelu_dropout(
    x: tl.tensor,
    weights: tl.tensor,
    out: tl.tensor,
    rows: tl.tensor,
    width: tl.tensor,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
) -> None:
    at = tl.program_id(0) * tile_m * tile_n + tl.arange(0, tile_m * tile_n)
    values = tl.load(x + at, at < rows * width).to(tl.float32)
    values = 0.5 * values * (1 + tl.erf(values * 0.70710678))
    tl.store(out + at, tl.where(tl.rand(1, at) > 0.1, values / 0.9, 0.0), at < rows * width)


@triton.jit
def transpose(
    x: tl.tensor,
    weights: tl.tensor,
    out: tl.tensor,
    rows: tl.tensor,
    width: tl.tensor,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
) -> None:
    own = tl.program_id(0) * tile_m + tl.arange(0, tile_m)[:, None]
    columns = tl.program_id(1) * tile_n + tl.arange(0, tile_n)[None, :]
    inside = (own < rows) & (columns < width)
    tl.store(out + columns * rows + own, tl.load(x + own * width + columns, inside), inside)


@triton.jit
def quantized_gemv(
    x: tl.tensor,
    weights: tl.tensor,
    out: tl.tensor,
    rows: tl.tensor,
    width: tl.tensor,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
) -> None:
    """Each byte of the matrix holds two values of four bits."""
    own = tl.program_id(0) * tile_m + tl.arange(0, tile_m)
    sums = tl.zeros((tile_m, tile_n), tl.float32)
    for first in range(0, width, tile_n):
        columns = first + tl.arange(0, tile_n)[None, :]
        pairs = tl.load(x + own[:, None] * width + columns, (own[:, None] < rows) & (columns < width), 0)
        sums += (pairs >> 4) * tl.load(weights + columns, columns < width, 0.0)
        sums += ((pairs & 15) - 8) * tl.load(weights + width + columns, columns < width, 0.0)
    tl.store(out + own, tl.sum(sums, 1), own < rows)
