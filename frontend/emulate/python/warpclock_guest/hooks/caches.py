"""Keeps each card's compiler caches apart in a script that chooses their folders itself.

frontend/emulate/environment.c says why. Such a folder gets one inside it for the virtual card.
"""

import os
from types import ModuleType

from .. import host

AFTER = "torch"
_VARIABLES = ("TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR")
_CARD_FOLDER = os.path.basename(host.CARD_CACHE)


class _Environment(os._Environ[str]):
    def __setitem__(self, name: str, value: str) -> None:
        if name in _VARIABLES and _CARD_FOLDER not in value:
            value = os.path.join(value, _CARD_FOLDER)
        super().__setitem__(name, value)


def install(torch: ModuleType) -> None:
    os.environ.__class__ = _Environment
    for name in _VARIABLES:
        os.environ[name] = os.environ.get(name) or host.CARD_CACHE
