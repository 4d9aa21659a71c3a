"""The work and bytes that a call must have, from PyTorch's FLOP counter and the tensors that the call really made."""

# PyTorch's operators take and give any values.
# ruff: noqa: ANN401
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.utils._pytree import tree_leaves
from torch.utils.flop_counter import flop_registry


@dataclass
class Expected:
    name: str
    least_bytes: float
    most_bytes: float
    flops: list[float] = field(default_factory=list)  # of a product; any of these is right
    text: str = ""


FILLS = {"fill", "zero", "bernoulli", "uniform", "normal", "random", "exponential", "copy"}
LOOKUPS = {"embedding", "index_select", "gather", "index"}
SCATTERS = {"scatter", "scatter_add", "scatter_reduce", "index_add", "index_copy", "index_fill", "_index_put_impl"}


def short_name(operator: Any) -> str:
    """The name of its rule, which for two operators is that of the child that does their work."""
    name = str(operator.overloadpacket.__name__).removesuffix("_")
    return {"index_put": "_index_put_impl", "_embedding_bag_backward": "_embedding_bag_dense_backward"}.get(name, name)


def tensors_in(tree: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


def stored_bytes(tensor: torch.Tensor) -> int:
    count = tensor.numel()
    if count and tensor.layout == torch.strided and not tensor.is_nested:
        for size, stride in zip(tensor.shape, tensor.stride(), strict=True):
            count //= size if stride == 0 else 1
    return count * tensor.element_size()


def whole_bytes(tensor: torch.Tensor) -> int:
    return tensor.numel() * tensor.element_size()


def product_flops(operator: Any, args: Any, kwargs: Any, result: Any) -> list[float]:
    name, tensors = short_name(operator), tensors_in(args)
    if name == "convolution_backward":
        # The counter forgets the groups in the filter's gradient, so each gradient is counted as a forward call.
        forward = flop_registry[torch.ops.aten.convolution](args[1], args[2], None, *args[4:10], out_val=args[0])
        flops = forward * sum(args[10][:2])
    elif name in ("mv", "addmv"):
        flops = 2 * tensors[-2].numel()
    elif name in ("addbmm", "_addmm_activation", "_int_mm"):
        flops = 2 * tensors[-2].numel() * tensors[-1].shape[-1]
    elif operator.overloadpacket in flop_registry:
        flops = flop_registry[operator.overloadpacket](*args, **kwargs, out_val=result)
    else:
        return []
    return [flops * (4 if tensors[0].is_complex() else 1)]


def read_range(name: str, position: int, tensor: torch.Tensor, args: Any, written: int) -> tuple[float, float]:
    """The least and the most of an argument that its kernels read."""
    stored = stored_bytes(tensor)
    is_first = position == 0
    if is_first and (name in FILLS or name.endswith("_like") or name.startswith("new_")):
        return 0, 0
    if position == 1 and name.endswith("_backward") and any(word in name for word in ("pool", "_pad", "nll_loss")):
        return 0, 0  # only its shape is used
    if is_first and name in LOOKUPS:
        return written, written
    if is_first and name.startswith("_embedding_bag") and "backward" not in name:
        return (args[1].numel() * whole_bytes(tensor) // tensor.shape[0],) * 2
    if name in SCATTERS:
        return (stored if position == 2 and name != "_index_put_impl" else 0), 2 * whole_bytes(tensor)
    if is_first and name in ("addmm", "addmv", "addbmm", "baddbmm", "_addmm_activation"):
        return 0, written  # an addend is spread over the result, or left alone if beta is 0
    if is_first and "embedding" in name and name.endswith("backward"):
        return stored, 3 * args[1].numel() * tensor.shape[-1] * tensor.element_size()  # each index adds to a row
    if name in ("cat", "stack"):
        return stored, whole_bytes(tensor)  # a profile shows too little of a list to tell what repeats
    if tensor.dim() == 0 or name.startswith(("nll_loss", "embedding", "_embedding")):
        return 0, stored
    # Strides and crops skip elements, and a search probes few.
    if any(word in name for word in ("conv", "pool", "sample", "pad", "im2col", "search", "bucketize")):
        return 0, whole_bytes(tensor)
    if ("norm" in name and "vector" not in name) or "softmax" in name:
        return (stored if tensor.shape == args[0].shape and is_first else 0), whole_bytes(tensor)
    return stored, stored


def expect(operator: Any, args: Any, kwargs: Any, result: Any) -> Expected:
    name, results = short_name(operator), tensors_in(result)
    written = [stored_bytes(tensor) for tensor in results]
    least, most = float(sum(written)), float(sum(written))
    # Statistics, buffers for the gradient and the like are small beside the first result.
    if any(word in name for word in ("_norm", "_embedding_bag", "nll_loss", "log_sigmoid")) and "vector" not in name:
        least = written[0] if written and results[0].shape == args[0].shape else 0
    if (name in SCATTERS and operator.overloadpacket.__name__.endswith("_")) or name == "_assert_async":
        least = 0
    if name == "max_pool1d":
        least = most = written[0] + 8 * results[0].numel()  # a GPU also writes where it found each maximum
    outputs = {argument.name for argument in operator._schema.arguments if argument.is_out}
    inputs = [*args, *(value for key, value in kwargs.items() if key not in outputs)]
    for position, argument in enumerate(inputs):
        for tensor in tensors_in(argument):
            low, high = read_range(name, position, tensor, args, written[0] if written else 0)
            least, most = least + low, most + high
    if not any(tensor.numel() for tensor in results):
        least = 0
    if all(tensor.dim() == 0 for tensor in tensors_in((inputs, results))):
        least, most = 0, 48  # a profile cannot tell such tensors from Python's numbers
    most += name.endswith("_norm")  # a norm without weights counts one byte for them
    return Expected(name, least, most, product_flops(operator, args, kwargs, result))
