"""Families of operators that pass over their tensors with little arithmetic. Each returns None to be drawn again."""

from operators.models import TRANSFORMERS
from operators.sizes import TYPE_BYTES, Operator, any_size, batch_size, is_wanted, sequence_length, storage_type
from sampling.draws import Draws

BINARY_FUNCTIONS = ("add", "mul", "div", "pow")
UNARY_FUNCTIONS = ("copy", "relu", "gelu", "silu", "sigmoid", "tanh", "exp", "sqrt", "dropout", "fill")
SCALAR_FUNCTIONS = ("add_scalar", "mul_scalar", "div_scalar", "pow_scalar")


def over_rows(draws: Draws, op: str, rows: int, cols: int, tensors: float, **settings: object) -> Operator | None:
    """`tensors` is how many of that size the operator touches."""
    operator: Operator = {"op": op, "dtype": storage_type(draws), "rows": rows, "cols": cols} | settings
    return operator if is_wanted(draws, operator["dtype"], tensors * rows * cols) else None


def random_rows(draws: Draws, op: str, tensors: float, **settings: object) -> Operator | None:
    """A quarter of the shapes are a transformer's activations, scores or logits."""
    if draws.chance(0.75):
        return over_rows(draws, op, any_size(draws, 1, 524288), any_size(draws, 4, 262144), tensors, **settings)
    model = draws.one_of(TRANSFORMERS)
    length = model.tokens or sequence_length(draws)
    rows = batch_size(draws, 64) * length
    if "softmax" in op:
        rows, cols = draws.one_of(((rows * model.heads, length), (rows, model.vocabulary)))
    else:
        cols = model.hidden if "norm" in op else draws.one_of((model.hidden, model.ffn))
    return over_rows(draws, op, rows, cols, tensors, model=model.name, **settings)


def maybe_backward(draws: Draws, op: str) -> str:
    return f"{op}_backward" if draws.chance(0.35) else op


def softmax(draws: Draws) -> Operator | None:
    return random_rows(draws, maybe_backward(draws, draws.weighted({"softmax": 4, "log_softmax": 1})), 3)


def norm(draws: Draws) -> Operator | None:
    op = maybe_backward(draws, draws.weighted({"layernorm": 2, "rmsnorm": 1}))
    return random_rows(draws, op, 3, **({"vector": 8} if op == "rmsnorm" else {}))


def image_norm(draws: Draws) -> Operator | None:
    """A row is a channel, and holds `batch` images of `height` x `height`."""
    batch, height, channels = batch_size(draws, 256), draws.size(4, 256), any_size(draws, 8, 2048)
    settings: Operator = {"batch": batch, "height": height, "layout": draws.one_of(("nchw", "nhwc"))}
    op = draws.weighted({"batchnorm": 4, "batchnorm_backward": 3, "batchnorm_inference": 1, "groupnorm": 2})
    if op == "groupnorm":
        op = maybe_backward(draws, op)
        settings["groups"] = draws.one_of([groups for groups in (1, 8, 32) if channels % groups == 0])
    return over_rows(draws, op, channels, batch * height * height, 3, **settings)


def reduction(draws: Draws) -> Operator | None:
    kind = draws.weighted({"sum": 6, "mean": 1, "amax": 1, "argmax": 1, "var": 1, "norm": 1})
    if draws.chance(0.1):
        return over_rows(draws, "reduce", 1, any_size(draws, 4096, 1 << 28), 1, outer=0, reduction=kind)
    return random_rows(draws, "reduce", 1, outer=int(draws.chance(0.4)), reduction=kind)


def elementwise(draws: Draws) -> Operator | None:
    """`operand` says how the last input differs from a dense one. `vector=1` tells `model` of the strided kernel."""
    function = draws.one_of(BINARY_FUNCTIONS[:3] * 3 + BINARY_FUNCTIONS + UNARY_FUNCTIONS + SCALAR_FUNCTIONS)
    is_binary = function in BINARY_FUNCTIONS
    operands = {
        "dense": 8,
        "sliced": 1,
        "offset": 1,
        "transposed": is_binary,
        "row": 2 * is_binary,
        "column": is_binary,
    }
    operand = "dense" if function == "fill" else draws.weighted(operands)
    operator = random_rows(draws, "elementwise", 2 + is_binary, function=function, operand=operand)
    if operator and operand != "dense":
        operator["vector"] = 1
    if operator and operand in ("row", "column"):
        tensor_bytes = operator["rows"] * operator["cols"] * TYPE_BYTES[operator["dtype"]]
        broadcast_bytes = tensor_bytes // operator["rows" if operand == "row" else "cols"]
        operator |= {"read_bytes": tensor_bytes + broadcast_bytes, "written_bytes": tensor_bytes}
    return operator


def cast(draws: Draws) -> Operator | None:
    source, target = draws.one_of((("fp32", "bf16"), ("fp32", "fp16"), ("bf16", "fp32"), ("fp16", "fp32")))
    operator = random_rows(draws, "elementwise", 3, function="copy", dtype=source, to_dtype=target)
    if operator:
        elements = operator["rows"] * operator["cols"]
        operator |= {"read_bytes": elements * TYPE_BYTES[source], "written_bytes": elements * TYPE_BYTES[target]}
    return operator


def transpose(draws: Draws) -> Operator | None:
    return random_rows(draws, "transpose", 2)


def cat(draws: Draws) -> Operator | None:
    """The result is `rows` x `cols`, from `pieces` along `axis`. With `append`, the second is one row or column."""
    is_append = draws.chance(0.25)
    pieces = 2 if is_append else draws.one_of((2, 2, 3, 4, draws.size(2, 200)))
    operator = random_rows(draws, "cat", 2, pieces=pieces, axis=draws.between(0, 1), append=int(is_append))
    return operator if operator and operator[("rows", "cols")[operator["axis"]]] >= pieces else None


def table_rows(draws: Draws, op: str, lookups: int, **settings: object) -> Operator | None:
    """`rows` of the indices choose among `table_rows`, all equally often or by Zipf's law."""
    model = draws.one_of(TRANSFORMERS)
    sizes = (draws.size(16, 4_000_000), any_size(draws, 1, 4096))
    table, cols = (model.vocabulary, model.hidden) if draws.chance(0.25) else sizes
    indices = draws.weighted({"uniform": 2, "zipf": 1})
    if table * cols > 1 << 27 or lookups > 1 << 22:
        return None
    return over_rows(draws, op, lookups, cols, 2, table_rows=table, indices=indices, **settings)


def indexing(draws: Draws) -> Operator | None:
    op = draws.one_of(("index_select", "index", "index_add", "index_put", "gather", "scatter_add"))
    return table_rows(draws, op, any_size(draws, 64, 1 << 21))


def embedding(draws: Draws) -> Operator | None:
    return table_rows(draws, maybe_backward(draws, "embedding"), any_size(draws, 16, 1 << 20))


def embedding_bag(draws: Draws) -> Operator | None:
    bag, mode = draws.size(1, 200), draws.one_of(("sum", "sum", "mean", "max"))
    return table_rows(
        draws, maybe_backward(draws, "embedding_bag"), bag * any_size(draws, 16, 65536), bag=bag, reduction=mode
    )
