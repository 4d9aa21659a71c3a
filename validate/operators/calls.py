"""From an operator's columns to the PyTorch call that runs it, on random inputs on the default device."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from operators.convolutions import output_size
from operators.passes import BINARY_FUNCTIONS
from operators.sizes import Operator
from sampling.timing import Work

TYPES = {"fp64": torch.float64, "fp32": torch.float32, "tf32": torch.float32}
TYPES |= {"fp16": torch.float16, "bf16": torch.bfloat16, "fp8": torch.float8_e4m3fn, "int8": torch.int8}
BACKENDS = {"flash": SDPBackend.FLASH_ATTENTION, "efficient": SDPBackend.EFFICIENT_ATTENTION, "math": SDPBackend.MATH}
FUNCTIONS: dict[str, Callable[..., torch.Tensor]] = {
    "copy": torch.clone,
    "fill": lambda x: x.fill_(1.5),
    "gelu": functional.gelu,
    "silu": functional.silu,
    "dropout": lambda x: functional.dropout(x, 0.1),
    "add_scalar": lambda x: x + 1.5,
    "mul_scalar": lambda x: x * 1.5,
    "div_scalar": lambda x: x / 1.5,
    "pow_scalar": lambda x: x**2,
}


def random(op: Operator, *shape: int) -> torch.Tensor:
    if op["dtype"] == "int8":
        return torch.randint(-128, 128, shape, dtype=torch.int8)
    if op["dtype"] == "fp8":
        return torch.randn(shape, dtype=torch.float16).to(TYPES["fp8"])
    return torch.randn(shape, dtype=TYPES[op["dtype"]])


def images(op: Operator, *shape: int) -> torch.Tensor:
    layout = torch.channels_last if op["layout"] == "nhwc" else torch.contiguous_format
    return torch.empty(shape, dtype=TYPES[op["dtype"]], memory_format=layout).normal_()


def either_pass(op: Operator, forward: Callable[..., torch.Tensor], *inputs: torch.Tensor) -> Work:
    """The forward pass, or for an operator named so, the backward pass alone."""
    if not op["op"].endswith("_backward"):
        return partial(forward, *inputs)
    output = forward(*(tensor.requires_grad_() for tensor in inputs))
    return partial(torch.autograd.grad, output, inputs, torch.randn_like(output), retain_graph=True)


def gemm(op: Operator) -> Work:
    batch = (op["batch"],) if op["batch"] > 1 else ()

    def matrix(rows: int, cols: int, letter: str, offset: int = 0) -> torch.Tensor:
        values = random(op, offset + op["batch"] * rows * cols)[offset:]
        return values.view(*batch, rows, cols) if letter == "n" else values.view(*batch, cols, rows).mT

    a, b = matrix(op["m"], op["k"], op["layout"][0], op.get("offset", 0)), matrix(op["k"], op["n"], op["layout"][1])
    if op["dtype"] == "fp8":
        return partial(torch._scaled_mm, a, b, torch.ones(()), torch.ones(()), out_dtype=torch.bfloat16)
    if op["dtype"] == "int8":
        return partial(torch._int_mm, a, b)
    if op["epilogue"] == "bias":
        return partial(torch.addmm, random(op, op["n"]), a, b)
    if op["epilogue"] == "accumulate":
        total = matrix(op["m"], op["n"], "n")
        return partial(total.baddbmm_ if batch else total.addmm_, a, b)
    return partial(torch.bmm if batch else torch.mm, a, b)


def grouped_gemm(op: Operator) -> Work:
    shares = (torch.rand(op["groups"]) + 0.25).cumsum(0)
    ends = (shares / shares[-1] * op["m"]).round().int()
    return partial(torch._grouped_mm, random(op, op["m"], op["k"]), random(op, op["groups"], op["n"], op["k"]).mT, ends)


def recurrent(op: Operator) -> Work:
    layer = (torch.nn.LSTM if "lstm" in op["op"] else torch.nn.GRU)(op["k"], op["n"], dtype=TYPES[op["dtype"]])
    is_backward = op["op"].endswith("_backward")
    layer.train(is_backward).requires_grad_(is_backward)
    tokens = random(op, op["seq_q"], op["batch"], op["k"])
    return either_pass(op, lambda tokens, *_: layer(tokens)[0], tokens, *layer.parameters())


def attention(op: Operator) -> Work:
    def heads(count: int, tokens: int) -> torch.Tensor:
        if op["tokens_first"]:
            return random(op, op["batch"], tokens, count, op["head_dim"]).transpose(1, 2)
        return random(op, op["batch"], count, tokens, op["head_dim"])

    mask = None
    if op["mask"] == "padding":
        lengths = torch.randint(op["seq_kv"] // 2, op["seq_kv"], (op["batch"], 1, 1, 1)) + 1
        mask = torch.arange(op["seq_kv"]) < lengths
    elif op["mask"] == "bias":
        mask = random(op, 1, op["heads"], op["seq_q"], op["seq_kv"])
    settings = {"attn_mask": mask, "is_causal": bool(op["causal"]), "enable_gqa": op["heads"] != op["kv_heads"]}

    def forward(*inputs: torch.Tensor) -> torch.Tensor:
        with sdpa_kernel(BACKENDS[op["backend"]]) if op["backend"] in BACKENDS else nullcontext():
            return functional.scaled_dot_product_attention(*inputs, **settings)

    keys, values = (heads(op["kv_heads"], op["seq_kv"]) for _ in range(2))
    return either_pass(op, forward, heads(op["heads"], op["seq_q"]), keys, values)


def pair(op: Operator, key: str) -> list[int]:
    return [op[f"{key}_h"], op[f"{key}_w"]]


def convolution(op: Operator) -> Work:
    image = images(op, op["batch"], op["channels"], op["height"], op["width"])
    weight = images(op, op["filters"], op["channels"] // op["groups"], *pair(op, "filter"))
    settings = (pair(op, "stride"), pair(op, "pad"), pair(op, "dilation"), False, [0, 0], op["groups"])
    if op["op"] == "conv":
        return partial(torch.convolution, image, weight, None, *settings)
    gradient = images(op, op["batch"], op["filters"], output_size(op, "h"), output_size(op, "w"))
    wanted = [op["op"] != "conv_wgrad", op["op"] != "conv_dgrad", False]
    return partial(torch.ops.aten.convolution_backward, gradient, image, weight, None, *settings, wanted)


def pool(op: Operator) -> Work:
    function = functional.max_pool2d if "max" in op["op"] else functional.avg_pool2d
    image = images(op, op["batch"], op["channels"], op["height"], op["width"])
    return either_pass(op, lambda x: function(x, pair(op, "filter"), pair(op, "stride"), pair(op, "pad")), image)


def rows(op: Operator) -> torch.Tensor:
    return random(op, op["rows"], op["cols"])


def softmax(op: Operator) -> Work:
    return either_pass(op, partial(torch.log_softmax if "log" in op["op"] else torch.softmax, dim=1), rows(op))


def norm(op: Operator) -> Work:
    function, weights = (functional.layer_norm, 2) if "layer" in op["op"] else (functional.rms_norm, 1)
    inputs = (rows(op), *(random(op, op["cols"]) for _ in range(weights)))
    return either_pass(op, lambda x, *rest: function(x, [op["cols"]], *rest), *inputs)


def image_norm(op: Operator) -> Work:
    """A batch norm's parameters stay in FP32, as under autocast."""
    image = images(op, op["batch"], op["rows"], op["height"], op["height"])
    if "group" in op["op"]:
        weights = (random(op, op["rows"]) for _ in range(2))
        return either_pass(op, lambda x, *rest: functional.group_norm(x, op["groups"], *rest), image, *weights)
    mean, variance, gain, bias = (
        torch.rand(op["rows"], dtype=torch.promote_types(image.dtype, torch.float32)) for _ in range(4)
    )
    forward = partial(functional.batch_norm, training="inference" not in op["op"])
    return either_pass(op, lambda x, *rest: forward(x, mean, variance, *rest), image, gain, bias)


def reduce(op: Operator) -> Work:
    function = torch.linalg.vector_norm if op["reduction"] == "norm" else getattr(torch, op["reduction"])
    return (
        partial(function, random(op, op["cols"], op["rows"]), dim=0)
        if op["outer"]
        else partial(function, rows(op), dim=1)
    )


def elementwise(op: Operator) -> Work:
    if "to_dtype" in op:
        return partial(rows(op).to, TYPES[op["to_dtype"]])
    height, width = op["rows"], op["cols"]
    operands: dict[str, Callable[[], torch.Tensor]] = {
        "dense": lambda: rows(op),
        "sliced": lambda: random(op, height, 2 * width)[:, :width],
        "offset": lambda: random(op, height * width + 1)[1:].view(height, width),
        "transposed": lambda: random(op, width, height).T,
        "row": lambda: random(op, width),
        "column": lambda: random(op, height, 1),
    }
    inputs = [rows(op)] if op["function"] in BINARY_FUNCTIONS else []
    inputs.append(operands[op["operand"]]())
    if op["function"] in ("pow", "sqrt"):
        inputs[0].abs_()
    return partial(FUNCTIONS.get(op["function"]) or getattr(torch, op["function"]), *inputs)


def transpose(op: Operator) -> Work:
    return partial(rows(op).T.clone, memory_format=torch.contiguous_format)


def cat(op: Operator) -> Work:
    whole, axis = rows(op), op["axis"]
    pieces = whole.tensor_split([whole.shape[axis] - 1] if op["append"] else op["pieces"], axis)
    return partial(torch.cat, [piece.clone(memory_format=torch.contiguous_format) for piece in pieces], axis)


def indices(op: Operator, *shape: int) -> torch.Tensor:
    if op["indices"] == "uniform":
        return torch.randint(op["table_rows"], shape)
    return (op["table_rows"] ** torch.rand(shape)).long().sub(1).clamp(0, op["table_rows"] - 1)


def indexing(op: Operator) -> Work:
    """`gather` and `scatter_add` have an index for each element, and the others one for each row."""
    table, values = random(op, op["table_rows"], op["cols"]), rows(op)
    index = indices(op, *values.shape) if op["op"] in ("gather", "scatter_add") else indices(op, op["rows"])
    calls: dict[str, Work] = {
        "index_select": partial(table.index_select, 0, index),
        "index": partial(table.__getitem__, index),
        "index_add": partial(table.index_add_, 0, index, values),
        "index_put": partial(table.index_put_, (index,), values),
        "gather": partial(table.gather, 0, index),
        "scatter_add": partial(table.scatter_add_, 0, index, values),
    }
    return calls[op["op"]]


def embedding(op: Operator) -> Work:
    table, index = random(op, op["table_rows"], op["cols"]), indices(op, op["rows"])
    if "bag" not in op:
        return either_pass(op, partial(functional.embedding, index), table)
    starts = torch.arange(0, op["rows"], op["bag"])
    return either_pass(op, partial(functional.embedding_bag, index, offsets=starts, mode=op["reduction"]), table)


# By an operator's name, less any "_backward".
CALLS: dict[str, Callable[[Operator], Work]] = {
    **{call.__name__: call for call in (gemm, grouped_gemm, attention, reduce, elementwise, transpose, cat)},
    **dict.fromkeys(("lstm", "gru"), recurrent),
    **dict.fromkeys(("conv", "conv_dgrad", "conv_wgrad"), convolution),
    **dict.fromkeys(("max_pool", "avg_pool"), pool),
    **dict.fromkeys(("softmax", "log_softmax"), softmax),
    **dict.fromkeys(("layernorm", "rmsnorm"), norm),
    **dict.fromkeys(("batchnorm", "batchnorm_inference", "groupnorm"), image_norm),
    **dict.fromkeys(("index_select", "index", "index_add", "index_put", "gather", "scatter_add"), indexing),
    **dict.fromkeys(("embedding", "embedding_bag"), embedding),
}


def call_of(op: Operator) -> Work:
    def choose_precision() -> None:
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = op["dtype"] == "tf32"

    def work() -> None:
        choose_precision()
        call()

    choose_precision()
    call = CALLS[op["op"].removesuffix("_backward")](op)
    return work
