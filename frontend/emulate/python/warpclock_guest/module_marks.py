"""Names the running nn.Module to frontend/host/marks.c.

It wraps Module.__call__. PyTorch's own module hooks would not do: with one present, torch.compile warns and traces it,
and some modules leave their fused kernels.
"""

import functools
import threading
from collections.abc import Callable

import torch
from torch._C._dynamo.eval_frame import _FrameAction, _FrameExecStrategy, set_code_exec_strategy
from torch.compiler import is_dynamo_compiling
from torch.utils.weak import WeakIdKeyDictionary

from . import host

_COMPILED_CHILD = "_orig_mod"  # where torch.compile keeps the module that it wraps

_paths = WeakIdKeyDictionary()
_thread = threading.local()
_call = torch.nn.Module.__call__


def _name_tree(root: torch.nn.Module, outer_path: str | None) -> None:
    """A module that is not part of the running one is known by its class."""
    class_name = type(dict(root._modules.items()).get(_COMPILED_CHILD, root)).__name__
    for name, module in torch.nn.Module.named_modules(root):
        parts = [outer_path, class_name, *name.split(".")]
        _paths[module] = ".".join(part for part in parts if part and part != _COMPILED_CHILD)


def _mark(path: str | None) -> None:
    _thread.path = path
    host.runtime().warpclock_mark_module(path and path.encode(errors="replace"))


def _enter(module: torch.nn.Module) -> str | None:
    """Returns the path of the module that was running."""
    outer_path = getattr(_thread, "path", None)
    # A lone module that is no part of the running one may serve many layers, so it counts for its caller.
    if module not in _paths and (not outer_path or len(module._modules)):
        _name_tree(module, outer_path)
    _mark(_paths.get(module, outer_path))
    return outer_path


@functools.wraps(_call)
def _marked_call(self: torch.nn.Module, *args: object, **kwargs: object) -> object:
    if is_dynamo_compiling():
        return _call(self, *args, **kwargs)
    outer_path = _enter(self)
    try:
        return _call(self, *args, **kwargs)
    finally:
        _mark(outer_path)


def _hide_from_compiler(function: Callable[..., object], callees: _FrameAction) -> None:
    set_code_exec_strategy(function.__code__, _FrameExecStrategy(_FrameAction.SKIP, callees))


def start() -> None:
    _hide_from_compiler(_marked_call, callees=_FrameAction.DEFAULT)
    _hide_from_compiler(_enter, callees=_FrameAction.SKIP)
    _hide_from_compiler(_mark, callees=_FrameAction.SKIP)
    torch.nn.Module.__call__ = _marked_call
