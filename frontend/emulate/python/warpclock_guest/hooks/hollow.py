"""Under --sample, lets a script build a large model on the CPU in no time and memory.

Initializing a large tensor there makes it *hollow*: only its first values are drawn, and a mark follows them. The rest
is never touched, so the host gives it no memory. When it is copied to the GPU, core/transfer.c sees the mark and
repeats those values. Whatever overwrites the whole tensor also overwrites the mark, and so makes it real again.
"""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING

from warpclock_guest import host

if TYPE_CHECKING:
    from torch import Tensor, nn

AFTER = "torch"

# As in core/made_up.h and core/transfer.c.
SMALL_BYTES = 1 << 20
PATTERN_BYTES = 16 << 10
MARK = b"warpclock hollow"


def _is_large(tensor: Tensor) -> bool:
    """Only a plain tensor on the CPU counts, whose storage holds it and nothing else."""
    import torch

    return (
        type(tensor) in (torch.Tensor, torch.nn.Parameter)
        and not torch.compiler.is_compiling()
        and tensor.is_cpu
        and tensor.layout == torch.strided
        and tensor.is_floating_point()
        and tensor.nbytes > SMALL_BYTES
        and torch._C._has_storage(tensor)
        and tensor.nbytes == tensor.untyped_storage().nbytes()
    )


def _is_hollow(tensor: Tensor) -> bool:
    return _is_large(tensor) and ctypes.string_at(tensor.data_ptr() + PATTERN_BYTES, len(MARK)) == MARK


def _first_values(tensor: Tensor) -> Tensor:
    return tensor.detach().as_strided((PATTERN_BYTES // tensor.element_size(),), (1,))


def _mark(tensor: Tensor) -> Tensor:
    ctypes.memmove(tensor.data_ptr() + PATTERN_BYTES, MARK, len(MARK))
    return tensor


def _hollowing(initialize: Callable[..., Tensor]) -> Callable[..., Tensor]:
    @functools.wraps(initialize)
    def initialize_first_values(tensor: Tensor, *arguments: object, **options: object) -> Tensor:
        if not _is_large(tensor):
            return initialize(tensor, *arguments, **options)
        initialize(_first_values(tensor), *arguments, **options)
        return _mark(tensor)

    return initialize_first_values


def _convert(convert: Callable[[Tensor], Tensor], tensor: Tensor) -> Tensor:
    """A change of type would go through every value on the CPU, even on the way to the GPU."""
    import torch

    dtype = convert(tensor.new_empty((0,) * tensor.dim())).dtype if _is_hollow(tensor) else tensor.dtype
    if dtype == tensor.dtype:
        return convert(tensor)
    converted = torch.empty_like(tensor, dtype=dtype)
    if not _is_large(converted):
        values = _first_values(tensor).repeat(tensor.nbytes // PATTERN_BYTES + 1)
        return convert(converted.copy_(values[: tensor.numel()].view(tensor.shape)))
    first = _first_values(converted)
    first.copy_(_first_values(tensor).repeat(8)[: first.numel()])
    return convert(_mark(converted))


def install(torch: ModuleType) -> None:
    if not host.SAMPLES:
        return
    for name in ("normal_", "uniform_"):
        setattr(torch.Tensor, name, _hollowing(getattr(torch.Tensor, name)))
    torch.nn.init._no_grad_trunc_normal_ = _hollowing(torch.nn.init._no_grad_trunc_normal_)
    apply = torch.nn.Module._apply

    @functools.wraps(apply)
    def apply_to_hollow_tensors(
        module: nn.Module, convert: Callable[[Tensor], Tensor], recurse: bool = True
    ) -> nn.Module:
        is_wrapped = getattr(convert, "func", None) is _convert  # by the module above
        return apply(module, convert if is_wrapped else functools.partial(_convert, convert), recurse)

    torch.nn.Module._apply = apply_to_hollow_tensors
