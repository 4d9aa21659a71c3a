"""The kernels that use tensor cores. A change to one outdates its stored timings and captures."""

import triton
import triton.language as tl


@triton.jit
def tile_at(number: tl.tensor, down: tl.tensor, across: tl.tensor, group: tl.constexpr) -> tuple[tl.tensor, tl.tensor]:
    """Tiles are numbered down a band of `group` rows of tiles, and then along it, which keeps them in L2."""
    top = number // (group * across) * group
    height, within = tl.minimum(down - top, group), number % (group * across)
    return top + within % height, within // height


@triton.jit
def product(
    a: tl.tensor,
    b: tl.tensor,
    bias: tl.tensor,
    out: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    transposed_a: tl.constexpr,
    transposed_b: tl.constexpr,
    precision: tl.constexpr,
    epilogue: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    group: tl.constexpr,
    splits: tl.constexpr,
) -> None:
    down, across = tile_at(tl.program_id(0), tl.cdiv(m, tile_m), tl.cdiv(n, tile_n), group)
    rows, columns = down * tile_m + tl.arange(0, tile_m)[:, None], across * tile_n + tl.arange(0, tile_n)[None, :]
    sums = tl.zeros((tile_m, tile_n), tl.int32 if a.dtype.element_ty == tl.int8 else tl.float32)
    for first in range(tl.program_id(1) * tile_k, k, splits * tile_k):
        along, below = first + tl.arange(0, tile_k)[None, :], first + tl.arange(0, tile_k)[:, None]
        x = tl.load(a + (along * m + rows if transposed_a else rows * k + along), (rows < m) & (along < k), 0.0)
        y = tl.load(
            b + (columns * k + below if transposed_b else below * n + columns), (columns < n) & (below < k), 0.0
        )
        sums = tl.dot(x, y, sums, input_precision=precision, out_dtype=sums.dtype)
    if epilogue == "bias_relu":
        sums = tl.maximum(sums + tl.load(bias + columns, columns < n).to(sums.dtype), 0)
    if epilogue == "split":
        tl.atomic_add(out + rows * n + columns, sums, (rows < m) & (columns < n), sem="relaxed")
    else:
        tl.store(out + rows * n + columns, sums, (rows < m) & (columns < n))


@triton.jit
def tma_product(
    a: tl.tensor,
    b: tl.tensor,
    out: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    transposed_b: tl.constexpr,
    maps: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    group: tl.constexpr,
    persistent: tl.constexpr,
    specialized: tl.constexpr,
) -> None:
    if maps == "device":
        a = tl.make_tensor_descriptor(a, [m, k], [k, 1], [tile_m, tile_k])
        out = tl.make_tensor_descriptor(out, [m, n], [n, 1], [tile_m, tile_n])
        if transposed_b:
            b = tl.make_tensor_descriptor(b, [n, k], [k, 1], [tile_n, tile_k])
        else:
            b = tl.make_tensor_descriptor(b, [k, n], [n, 1], [tile_k, tile_n])
    tiles = tl.cdiv(m, tile_m) * tl.cdiv(n, tile_n)
    flattens: tl.constexpr = persistent == 1 and specialized == 0
    for number in tl.range(
        tl.program_id(0), tiles, tl.num_programs(0), flatten=flattens, warp_specialize=specialized == 1
    ):
        down, across = tile_at(number, tl.cdiv(m, tile_m), tl.cdiv(n, tile_n), group)
        sums = tl.zeros((tile_m, tile_n), tl.float32)
        for step in range(tl.cdiv(k, tile_k)):
            x = a.load([down * tile_m, step * tile_k])
            y = b.load([across * tile_n, step * tile_k]).T if transposed_b else b.load([step * tile_k, across * tile_n])
            sums = tl.dot(x, y, sums)
        out.store([down * tile_m, across * tile_n], sums.to(out.dtype))


@triton.jit
def attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    tokens: tl.tensor,
    width: tl.constexpr,
    causal: tl.constexpr,
    maps: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
) -> None:
    head, top = tl.program_id(1) * tokens * width, tl.program_id(0) * tile_m
    rows, features = top + tl.arange(0, tile_m)[:, None], tl.arange(0, width)[None, :]
    queries = tl.load(q + head + rows * width + features)
    if maps == "device":
        k_map = tl.make_tensor_descriptor(k + head, [tokens, width], [width, 1], [tile_n, width])
        v_map = tl.make_tensor_descriptor(v + head, [tokens, width], [width, 1], [tile_n, width])
    largest, total = tl.full((tile_m,), -1e30, tl.float32), tl.zeros((tile_m,), tl.float32)
    sums = tl.zeros((tile_m, width), tl.float32)
    for first in range(0, top + tile_m if causal else tokens, tile_n):
        others = first + tl.arange(0, tile_n)
        at = head + others[:, None] * width + features
        keys = k_map.load([first, 0]) if maps == "device" else tl.load(k + at)
        scores = tl.dot(queries, keys.T) * (1.44 / width**0.5)
        if causal:
            scores = tl.where(others[None, :] <= rows, scores, float("-inf"))
        new_largest = tl.maximum(largest, tl.max(scores, 1))
        weights, decay = tl.exp2(scores - new_largest[:, None]), tl.exp2(largest - new_largest)
        values = v_map.load([first, 0]) if maps == "device" else tl.load(v + at)
        sums = tl.dot(weights.to(values.dtype), values, sums * decay[:, None])
        largest, total = new_largest, total * decay + tl.sum(weights, 1)
    tl.store(out + head + rows * width + features, sums / total[:, None])
