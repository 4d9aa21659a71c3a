"""workspaces.py FIRST LAST: the memory that cuDNN asks PyTorch for, in seeded random cases, as CSV.

A workspace lasts while a call runs. A reserve is kept from the forward pass for the gradients.
"""

import random
import sys
from collections.abc import Callable

import torch

aten = torch.ops.aten
TYPES = {"tf32": torch.float32, "fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}


def report(seed: int, operator: str, settings: dict[str, object], call: Callable[[], object]) -> object:
    torch.cuda.reset_peak_memory_stats()
    results = call()
    counts = torch.cuda.memory_stats()
    extra_bytes = counts["requested_bytes.all.peak"] - counts["requested_bytes.all.current"]
    show(seed, operator, settings, extra_bytes)
    return results


def show(seed: int, operator: str, settings: dict[str, object], count: int) -> None:
    print(seed, operator, " ".join(f"{key}={value}" for key, value in settings.items()), count, sep=",", flush=True)


def empty(kind: str, *shape: int, channels_last: bool = False) -> torch.Tensor:
    layout = torch.channels_last if channels_last else torch.contiguous_format
    return torch.empty(shape, dtype=TYPES[kind], device="cuda", memory_format=layout)


def convolution(seed: int) -> None:
    kind, last = random.choice(["tf32", "tf32", "fp32", "fp16", "bf16", "bf16"]), random.random() < 0.35
    batch, side = random.choice([1, 8, 16, 32, 64]), random.choice([7, 14, 28, 56, 112, 224])
    channels = 3 if side == 224 else random.choice([1, 2, 3, 4, 8]) * 1792 // side
    filters = (
        random.choice([32, 64, 96])
        if channels == 3
        else channels * random.choice([1, 1, 2, 4]) // random.choice([1, 2, 4])
    )
    groups = 1 if channels == 3 else random.choice([1, 1, 1, 1, 4, channels])
    filters = channels if groups > 4 else filters
    taps, stride = (
        random.choice([3, 7] if channels == 3 else [1, 3, 3] if groups == 1 else [3]),
        random.choice([1, 1, 2]),
    )
    out = (side - 1) // stride + 1
    settings = dict(
        type=kind,
        last=int(last),
        batch=batch,
        side=side,
        channels=channels,
        filters=filters,
        groups=groups,
        taps=taps,
        stride=stride,
    )
    x, w = (
        empty(kind, batch, channels, side, side, channels_last=last),
        empty(kind, filters, channels // groups, taps, taps, channels_last=last),
    )
    dy = empty(kind, batch, filters, out, out, channels_last=last)
    torch.backends.cudnn.allow_tf32 = kind != "fp32"
    options = [stride] * 2, [taps // 2] * 2, [1, 1], False, [0, 0], groups
    report(seed, "conv", settings, lambda: aten.convolution(x, w, None, *options))
    report(
        seed, "conv_dgrad", settings, lambda: aten.convolution_backward(dy, x, w, None, *options, [True, False, False])
    )
    report(
        seed, "conv_wgrad", settings, lambda: aten.convolution_backward(dy, x, w, None, *options, [False, True, False])
    )
    if seed % 5 == 0 and kind != "bf16":
        scale = empty("fp32", channels)
        norm = report(
            seed, "batchnorm", settings, lambda: aten.cudnn_batch_norm(x, scale, scale, None, None, True, 0.1, 1e-5)
        )
        assert isinstance(norm, tuple)
        show(seed, "batchnorm_reserve", settings, norm[3].numel())
        report(
            seed,
            "batchnorm_backward",
            settings,
            lambda: aten.cudnn_batch_norm_backward(x, x, scale, None, None, norm[1], norm[2], 1e-5, norm[3]),
        )


def recurrent_layer(seed: int) -> None:
    kind, cell = random.choice(["tf32", "tf32", "fp32", "fp16"]), random.choice(["LSTM", "LSTM", "GRU", "RNN"])
    steps, batch, layers, directions = (
        random.randint(8, 128),
        random.randint(1, 64),
        random.randint(1, 4),
        random.randint(1, 2),
    )
    inputs, hidden, dropout = (
        64 * random.randint(1, 16),
        64 * random.randint(1, 16),
        random.choice([0, 0, 0.2]) * (layers > 1),
    )
    settings = dict(
        type=kind,
        cell=cell,
        steps=steps,
        batch=batch,
        inputs=inputs,
        hidden=hidden,
        layers=layers,
        directions=directions,
        dropout=dropout,
    )
    torch.backends.cudnn.allow_tf32 = kind != "fp32"
    module = getattr(torch.nn, cell)(
        inputs, hidden, layers, bidirectional=directions == 2, device="cuda", dtype=TYPES[kind]
    )
    weights = [weight.detach() for weight in module.parameters()]
    flat = empty(kind, 0).set_(weights[0].untyped_storage())
    x, h = empty(kind, steps, batch, inputs), empty(kind, layers * directions, batch, hidden)
    c, mode = h if cell == "LSTM" else None, {"RNN": 1, "LSTM": 2, "GRU": 3}[cell]
    state = aten._cudnn_init_dropout_state(dropout, True, 1, dtype=torch.uint8, device="cuda") if dropout else None
    if state is not None:
        show(seed, "dropout_state", {}, state.numel())

    def options(trains: bool) -> tuple[object, ...]:
        return mode, hidden, 0, layers, False, dropout, trains, directions == 2, [], state

    report(seed, "rnn_inference", settings, lambda: aten._cudnn_rnn(x, weights, 4, flat, h, c, *options(False)))
    made = report(seed, "rnn", settings, lambda: aten._cudnn_rnn(x, weights, 4, flat, h, c, *options(True)))
    assert isinstance(made, tuple)
    show(seed, "rnn_reserve", settings, made[3].numel())


def attention(seed: int) -> None:
    batch, shared, length, features = (
        random.randint(1, 8),
        random.choice([2, 8]),
        random.randint(2, 1024),
        random.choice([64, 128]),
    )
    heads, causal, queries = shared * random.choice([1, 4]), random.random() < 0.5, random.choice([1, length, length])
    settings: dict[str, object] = dict(
        batch=batch, heads=heads, kv_heads=shared, queries=queries, keys=length, features=features, causal=int(causal)
    )
    q, k = empty("bf16", batch, heads, queries, features), empty("bf16", batch, shared, length, features)
    made = report(
        seed, "attention", settings, lambda: aten._scaled_dot_product_cudnn_attention(q, k, k, None, True, 0, causal)
    )
    assert isinstance(made, tuple)
    saved = made[0], made[1], made[6], made[7], None, None, None, queries, length, 0, causal
    report(
        seed,
        "attention_backward",
        settings,
        lambda: aten._scaled_dot_product_cudnn_attention_backward(q, q, k, k, *saved),
    )


for number in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
    random.seed(number)
    (attention if number % 60 == 1 else recurrent_layer if number % 3 == 2 else convolution)(number)
