"""Runs the hooks when their modules are imported.

Every Python process of the program loads this file, so it imports only what Python has loaded by then. A process that
never imports PyTorch or Triton loads nothing more.
"""

from __future__ import annotations

import atexit
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_GPU_PACKAGES = ("torch", "triton")


class _Watcher:
    """A finder for sys.meta_path. It leaves the finding to the others, and wraps what they find."""

    def __init__(self) -> None:
        self.hooks: dict[str, list[Callable[[ModuleType], None]]] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _GPU_PACKAGES and name not in self.hooks:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: self._execute(execute, module)  # type: ignore[method-assign]
        return spec

    def _execute(self, execute: Callable[[ModuleType], None], module: ModuleType) -> None:
        from . import wheel

        if module.__name__ == "torch":
            wheel.check_build(module)
        if not self.hooks:
            self._load_hooks()
        execute(module)
        if module.__name__ == "torch":
            wheel.check_card(module)
        for install in self.hooks.get(module.__name__, ()):
            install(module)

    def _load_hooks(self) -> None:
        import importlib
        import pkgutil

        from . import hooks, host

        host.load_stand_ins()
        for found in pkgutil.iter_modules(hooks.__path__, f"{hooks.__name__}."):
            hook = importlib.import_module(found.name)
            self.hooks.setdefault(hook.AFTER, []).append(hook.install)


def _report_exception() -> None:
    """Python keeps the exception that ended the script in sys.last_value."""
    if exception := getattr(sys, "last_value", None):
        from . import endings

        endings.report(exception)


def watch() -> None:
    sys.meta_path.insert(0, _Watcher())
    atexit.register(_report_exception)
