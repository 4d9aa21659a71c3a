"""Random calls of what PyTorch's operator samples lack: whole layers in both passes, and operators of GPUs alone."""

# PyTorch's operators take and give any values.
# ruff: noqa: ANN401
import contextlib
import random
from collections.abc import Callable, Iterator
from typing import Any

import torch
from oracle import Expected, stored_bytes, tensors_in, whole_bytes
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import FlopCounterMode

Case = tuple[Callable[[], object], Expected]
aten = torch.ops.aten


class Unrun(TorchDispatchMode):
    """Lets the profiler record an operator that has no kernel here."""

    def __torch_dispatch__(self, *_: Any, **__: Any) -> None:
        raise InterruptedError


def unrun(operator: Any, args: list[Any], flops: float, least: list[Any], most: list[Any]) -> Case:
    def call() -> None:
        with contextlib.suppress(InterruptedError), torch.no_grad(), Unrun():
            operator(*args)

    sizes = [sum(map(stored_bytes, tensors_in(tensors))) for tensors in (least, most)]
    return call, Expected(operator.__name__.split(".")[0], sizes[0], sizes[1], [flops] if flops else [])


def with_gradients(function: Callable[[], Any]) -> Callable[[], None]:
    """Only the layer's own gradient runs: nothing sums its result, and nothing accumulates."""
    with torch.no_grad():
        gradient = torch.ones_like(function()[0])

    def call() -> None:
        result, inputs = function()
        torch.autograd.grad(result, inputs, gradient)

    return call


def counted_flops(call: Callable[[], object]) -> float:
    with torch.backends.mkldnn.flags(enabled=False), FlopCounterMode(display=False) as counter:
        call()
    return float(counter.get_total_flops())


def attention(draw: random.Random) -> Iterator[Case]:
    batch, kv_heads, queries, keys = draw.randint(1, 3), draw.randint(1, 3), draw.randint(1, 40), draw.randint(1, 40)
    heads, width = kv_heads * draw.choice([1, 1, 2]), draw.choice([8, 16, 20])
    value_width, kind = draw.choice([width, width, 24]), draw.choice(["none", "causal", "bias", "mask"])
    dtype, dropout = draw.choice([torch.bfloat16, torch.float16, torch.float32, torch.float64]), draw.choice([0, 0.1])
    shapes = [(heads, queries, width), (kv_heads, keys, width), (kv_heads, keys, value_width)]
    q, k, v = (torch.randn(batch, *shape, dtype=dtype, requires_grad=True) for shape in shapes)
    mask_shape = (draw.choice([1, batch]), draw.choice([1, heads]), queries, keys)
    mask = {"bias": torch.randn(mask_shape, dtype=dtype), "mask": torch.rand(mask_shape) > 0.2}.get(kind)
    is_causal = kind == "causal"

    def forward() -> Any:
        result = nn.functional.scaled_dot_product_attention(q, k, v, mask, dropout, is_causal, enable_gqa=True)
        return result, (q, k, v)

    seen = torch.ones(queries, keys).tril() if is_causal else torch.ones(queries, keys)
    pairs, visible = batch * heads * int(seen.sum()), int(seen.any(0).sum())
    fused = 2 * pairs * (width + value_width), 2 * pairs * (3 * width + 2 * value_width)
    loose = 2 * batch * heads * queries * keys * (width + value_width)
    out = torch.empty(batch, heads, queries, value_width, dtype=dtype)
    read = [q, k[:, :, :visible], v[:, :, :visible], out, mask]
    least = sum(map(stored_bytes, tensors_in(read)))
    most = least if kind != "mask" and dtype.itemsize == 2 and width % 8 == 0 else float("inf")
    yield torch.no_grad()(forward), Expected("scaled_dot_product_attention", least, most, [fused[0], loose])
    yield (
        with_gradients(forward),
        Expected("scaled_dot_product_attention", 2 * least, 4 * most, [sum(fused), 3 * loose]),
    )

    bias, one = mask if kind == "bias" else None, torch.ones((), dtype=torch.int64)
    plain, sums, written = read[:4], torch.empty(batch, heads, queries), [out, q, k, v]
    first = [tensor.transpose(1, 2) for tensor in (out, q, k, v, out)]
    sizes, flags = [one, one, queries, keys], [dropout, is_causal]
    common = [out, q, k, v, out, sums]
    calls: dict[str, tuple[list[Any], list[Any]]] = {
        "_scaled_dot_product_flash_attention": ([q, k, v, *flags], [*common, *sizes, *flags, one, one]),
        "_scaled_dot_product_flash_attention_for_cpu": ([q, k, v, *flags], [*common, *flags]),
    }
    if bias is not None:
        calls = {
            "_scaled_dot_product_efficient_attention": (
                [q, k, v, bias, True, *flags],
                [*common[:4], bias, out, sums, one, one, dropout, [True] * 4, is_causal],
            ),
            "_scaled_dot_product_cudnn_attention": (
                [q, k, v, bias, True, *flags],
                [*common, one, one, bias, *sizes, *flags],
            ),
        }
    plain.append(bias)
    for name, (ahead, back) in calls.items():
        yield unrun(getattr(aten, name).default, ahead, fused[0], plain, plain)
        yield unrun(getattr(aten, name + "_backward").default, back, fused[1], plain + written, plain + written)
    ahead = [*first[1:4], bias, None, None, None, None, dropout, int(is_causal)]
    back = [*first[:4], bias, first[4], None, None, queries, keys, sums, dropout, one, one, int(is_causal), False]
    yield unrun(aten._efficient_attention_forward.default, ahead, fused[0], plain, plain)
    yield unrun(aten._efficient_attention_backward.default, back, fused[1], plain + written, plain + written)

    # FlashAttention's own mask ends at the last key.
    pairs = batch * heads * int(torch.ones(queries, keys).tril(keys - queries if is_causal else keys).sum())
    plain, flops = [q, k, v, out], 2 * pairs * (width + value_width)
    ahead, back = [*first[1:4], None, None, queries, keys, *flags, False], [*first, sums, *sizes, *flags, one, one]
    yield unrun(aten._flash_attention_forward.default, ahead, flops, plain, plain)
    flops = 2 * pairs * (3 * width + 2 * value_width)
    yield unrun(aten._flash_attention_backward.default, back, flops, plain + written, plain + written)


def attention_layer(draw: random.Random) -> Iterator[Case]:
    heads, batch, tokens = draw.choice([2, 4]), draw.randint(1, 3), draw.randint(2, 20)
    width, needs_weights = heads * draw.choice([8, 12]), draw.random() < 0.5
    layer, x = nn.MultiheadAttention(width, heads, batch_first=True), torch.randn(batch, tokens, width)
    flops = counted_flops(lambda: layer.forward(x, x, x))
    call = torch.no_grad()(lambda: layer.eval()(x, x, x, need_weights=needs_weights))
    yield call, Expected("_native_multi_head_attention", 2 * whole_bytes(x), float("inf"), [flops])
    scores = torch.empty(batch, heads, tokens, tokens)
    nested = torch.nested.nested_tensor([x[0], x[0, :1]])
    yield unrun(aten._nested_tensor_softmax_with_shape.default, [scores, nested], 0, [scores] * 2, [scores] * 2)


def recurrent(draw: random.Random) -> Iterator[Case]:
    name = draw.choice(["lstm", "gru", "rnn_tanh", "rnn_relu"])
    steps, batch, width, hidden = (draw.randint(2, 6) for _ in range(4))
    layers, directions, batch_first = draw.randint(1, 4), draw.randint(1, 2), draw.random() < 0.5
    projection = draw.choice([0, hidden - 1]) if name == "lstm" else 0
    more = {"lstm": {"proj_size": projection}, "gru": {}}.get(name, {"nonlinearity": name[4:]})
    kind = {"lstm": nn.LSTM, "gru": nn.GRU}.get(name, nn.RNN)
    layer = kind(width, hidden, layers, batch_first=batch_first, bidirectional=directions == 2, **more)
    x = torch.randn(*((batch, steps) if batch_first else (steps, batch)), width, requires_grad=True)
    states = [torch.randn(layers * directions, batch, n, requires_grad=True) for n in (projection or hidden, hidden)]
    lengths = sorted((draw.randint(1, steps) for _ in range(batch)), reverse=True)
    packed = nn.utils.rnn.pack_padded_sequence(x.detach(), lengths, batch_first)
    is_packed = draw.random() < 0.4
    given, leaf = (packed, packed.data.requires_grad_()) if is_packed else (x, x)

    def forward() -> Any:
        result = layer.forward(given, states if name == "lstm" else states[0])[0]
        return result[0] if is_packed else result, [leaf, *states[: 1 + (name == "lstm")], *layer.parameters()]

    weights, flops = list(layer.parameters()), counted_flops(forward)
    least = sum(whole_bytes(weight) for weight in weights if weight.dim() == 2)
    yield torch.no_grad()(forward), Expected(name, least, float("inf"), [flops])
    yield with_gradients(forward), Expected(name, least, float("inf"), [counted_flops(with_gradients(forward))])

    mode = ["rnn_relu", "rnn_tanh", "lstm", "gru"].index(name)
    sizes = packed.batch_sizes.tolist() if is_packed else []
    settings = [mode, hidden, projection, layers, batch_first, 0.0, True, directions == 2, sizes, None]
    start = [leaf, weights, 4, weights[0], states[0], states[1] if name == "lstm" else None]
    calls = [
        unrun(aten._cudnn_rnn.default, start + settings, flops, [], []),
        unrun(
            aten._cudnn_rnn_backward.default, [*start, x, x, None, None, *settings, x, [True] * 4], 2 * flops, [], []
        ),
    ]
    if name == "lstm" and not (is_packed or projection or batch_first):
        start, flops = [x, *weights[:4], *states], 2 * steps * batch * (weights[0].numel() + weights[1].numel())
        ahead = [*start, False, [], 2, hidden, 1, True, False, False, True]
        back = [*start, x, *states, x, None, None, False, 2, hidden, 1, True, True, False, [], False, x]
        calls.append(unrun(aten.mkldnn_rnn_layer.default, ahead, flops, [], []))
        calls.append(unrun(aten.mkldnn_rnn_layer_backward.default, back, 2 * flops, [], []))
    for call, expected in calls:
        yield call, Expected(expected.name, whole_bytes(weights[0]), float("inf"), expected.flops)


def cell(draw: random.Random) -> Iterator[Case]:
    batch, width, hidden, is_lstm = draw.randint(1, 6), draw.randint(2, 6), draw.randint(2, 6), draw.random() < 0.5
    layer = (nn.LSTMCell if is_lstm else nn.GRUCell)(width, hidden)
    x, h, c = (torch.randn(batch, n, requires_grad=True) for n in (width, hidden, hidden))

    def forward() -> Any:
        return layer.forward(x, (h, c))[0] if is_lstm else layer.forward(x, h), [x, h, *layer.parameters()]

    call = with_gradients(forward)
    name = "lstm_cell" if is_lstm else "gru_cell"
    yield call, Expected(name, whole_bytes(layer.weight_hh), float("inf"), [counted_flops(call)])


def grouped_products(draw: random.Random) -> Iterator[Case]:
    groups, m, n, k = draw.randint(1, 5), *(16 * draw.randint(1, 4) for _ in range(3))
    cuts_a, cuts_b = draw.random() < 0.6, draw.random() < 0.4
    a = torch.empty(*([] if cuts_a else [groups]), m, k, dtype=torch.bfloat16)
    b = torch.empty(*([] if cuts_b else [groups]), n, k, dtype=torch.bfloat16).mT
    length = k if cuts_a and cuts_b else m if cuts_a else n
    ends = torch.tensor([*sorted(draw.sample(range(1, length), groups - 1)), length], dtype=torch.int32)
    offsets, scale = ends if cuts_a or cuts_b else None, torch.ones(1)
    cuts = ends[:-1].tolist()
    rows = a.tensor_split(cuts, 1 if cuts_b else 0) if cuts_a else a.unbind()
    columns = b.tensor_split(cuts, 0 if cuts_a else 1) if cuts_b else b.unbind()
    results: list[torch.Tensor] = []
    flops = counted_flops(lambda: results.extend(map(torch.mm, rows, columns)))
    yield unrun(aten._grouped_mm.default, [a, b, offsets], flops, [a, b, results], [a, b, results])
    a, b = a.to(torch.float8_e4m3fn), b.to(torch.float8_e4m3fn)
    moved, recipe = [a, b, results], [[scale], [0], [0]]
    yield unrun(aten._scaled_grouped_mm.default, [a, b, scale, scale, offsets], flops, moved, moved)
    yield unrun(aten._scaled_grouped_mm_v2.default, [a, b, *recipe, *recipe, offsets], flops, moved, moved)


def narrow_products(draw: random.Random) -> Iterator[Case]:
    m, n, k = (32 * draw.randint(1, 4) for _ in range(3))
    flops, scale, dtype = 2 * m * n * k, torch.ones(()), draw.choice([torch.bfloat16, torch.float32])
    a, b = torch.empty(m, k, dtype=torch.float8_e4m3fn), torch.empty(n, k, dtype=torch.float8_e4m3fn).T
    moved, recipe = [a, b, torch.empty(m, n, dtype=dtype)], [[scale], [0], [0]]
    yield unrun(aten._scaled_mm.default, [a, b, scale, scale, None, None, dtype], flops, moved, moved)
    yield unrun(aten._scaled_mm_v2.default, [a, b, *recipe, *recipe, None, dtype], flops, moved, moved)
    a, b = a.view(torch.int8), b.view(torch.int8)
    moved = [a, b, torch.empty(m, n, dtype=torch.int32)]
    yield unrun(aten._int_mm.default, [a, b], flops, moved, moved)
    x, result, scales = (torch.empty(shape, dtype=torch.bfloat16) for shape in ((m, k), (m, n), (k // 32, n, 2)))
    moved = [x, b.T, result[0], result]
    yield unrun(aten._weight_int8pack_mm.default, moved[:3], flops, moved, moved)
    packed = torch.empty(n, k // 2, dtype=torch.uint8)
    moved = [x, packed, scales, result]
    yield unrun(aten._weight_int4pack_mm_for_cpu.default, [x, packed, 32, scales], flops, moved, moved)
    yield unrun(aten._weight_int4pack_mm.default, [x, packed.view(torch.int32), 32, scales], flops, moved, moved)
    moved = [result[0], x, b.to(torch.bfloat16), result]
    yield unrun(aten._addmm_activation.default, moved[:3], flops, moved, moved)


def norms_and_dropout(draw: random.Random) -> Iterator[Case]:
    dtype = draw.choice([torch.float32, torch.bfloat16])
    x = torch.randn(draw.randint(2, 9), draw.randint(2, 9), draw.randint(2, 30), dtype=dtype, requires_grad=True)
    weight, size = torch.ones(x.shape[-1], dtype=dtype, requires_grad=True), whole_bytes(x)
    call = with_gradients(lambda: (nn.functional.rms_norm(x, weight.shape, weight), (x, weight)))
    yield call, Expected("rms_norm", 5 * size, 5 * size + 2 * whole_bytes(weight))
    call = with_gradients(lambda: (nn.functional.dropout(x, 0.3), x))
    yield call, Expected("dropout", 4 * size + 2 * x.numel(), 4 * size + 2 * x.numel())
    shape, channels = list(weight.shape), torch.ones(x.shape[1])
    yield unrun(aten._fused_rms_norm.default, [x, shape, weight, None], 0, [x, x], [x, x, weight])
    yield unrun(
        aten._fused_rms_norm_backward.default, [x, x, shape, x[..., 0], weight, [True] * 2], 0, [x] * 3, [x] * 3
    )
    yield unrun(aten.cudnn_batch_norm.default, [x, *[channels] * 4, True, 0.1, 1e-5], 0, [x, x], [x, x])
    yield unrun(aten.cudnn_batch_norm_backward.default, [x, x, *[channels] * 5, 1e-5, x], 0, [x] * 3, [x] * 3)


def list_operators(draw: random.Random) -> Iterator[Case]:
    dtype, shapes = draw.choice([torch.float32, torch.bfloat16]), [(draw.randint(2, 40), 3) for _ in range(4)]
    a, steps, one = [torch.ones(shape, dtype=dtype) for shape in shapes], [torch.ones(())] * 4, torch.ones(())
    unary = ["abs", "exp", "neg", "reciprocal", "rsqrt", "sign", "sqrt"]
    binary = ["add", "sub", "mul", "div", "maximum", "minimum", "clamp_min", "clamp_max", "pow"]
    # Each has its arguments, and the number of lists that it reads and writes.
    calls: dict[str, tuple[list[Any], dict[str, Any], int]] = {f"_foreach_{name}_": ([a], {}, 2) for name in unary}
    for name in binary:
        calls[f"_foreach_{name}_"] = draw.choice([([a, a], {}, 3), ([a, 0.5], {}, 2), ([a, [0.5] * 4], {}, 2)])
    adam = {"lr": 0.1, "beta1": 0.9, "beta2": 0.9, "weight_decay": 0.0, "eps": 0.1, "maximize": False}
    sgd = {"lr": 0.1, "weight_decay": 0.0, "dampening": 0.0, "nesterov": False, "maximize": False}
    has_more = draw.random() < 0.5
    more, moments = a if has_more else [], ([a, a, a, a, a if has_more else [], steps], {**adam, "amsgrad": has_more})
    del adam["beta1"], adam["beta2"]
    calls |= {
        "_foreach_zero_": ([a], {}, 1),
        "_foreach_copy_": ([a, a], {}, 2),
        "_foreach_norm": ([a], {}, 1),
        "_foreach_lerp_": ([a, a, 0.5], {}, 3),
        "_foreach_addcmul_": ([a, a, a], {}, 4),
        "_foreach_addcdiv_": ([a, a, a], {}, 4),
        "_amp_foreach_non_finite_check_and_unscale_": ([a, one, one], {}, 2),
        "_fused_adam_": (*moments, 7 + 2 * has_more),
        "_fused_adamw_": (*moments, 7 + 2 * has_more),
        "_fused_adagrad_": ([a, a, a, steps], {**adam, "lr_decay": 0.0}, 5),
        "_fused_sgd_": ([a, a, more], {**sgd, "momentum": 0.9 * has_more, "is_first_step": False}, 3 + 2 * has_more),
    }
    for name, (args, kwargs, lists) in calls.items():

        def call(name: str = name, args: Any = args, kwargs: Any = kwargs) -> None:
            a[0].detach()  # a list's type shows only in its neighbours
            with contextlib.suppress(InterruptedError), Unrun():
                getattr(torch, name)(*args, **kwargs)

        size = lists * sum(map(whole_bytes, a))
        yield call, Expected(name.removesuffix("_"), size, size)


def cases(count: int) -> Iterator[Case]:
    draw = random.Random(0)
    kinds = [attention, attention_layer, recurrent, cell, grouped_products, narrow_products, norms_and_dropout]
    for kind in [*kinds, list_operators]:
        for _ in range(count * (3 if kind in (attention, recurrent) else 1)):
            yield from kind(draw)
