"""Marks each launch with its PyTorch operator and its nn.Module."""

import atexit
from types import ModuleType

AFTER = "torch"


def install(torch: ModuleType) -> None:
    from .. import module_marks, operator_marks

    module_marks.start()
    operator_marks.start()
    atexit.register(operator_marks.stop)
