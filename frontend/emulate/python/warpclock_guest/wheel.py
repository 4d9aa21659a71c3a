"""Refuses a PyTorch that cannot run on the virtual card. Left alone, many scripts would quietly use the CPU."""

import os
import re
import runpy
import sys
from types import ModuleType

from . import host

CUDA_MAJOR = "13"
INSTALL_ADVICE = "install a CUDA 13 wheel in a venv, with `pip install 'torch>=2.11'`"


def check_build(torch: ModuleType) -> None:
    """Runs before PyTorch loads its libraries, which the wrong build would do against the wrong runtime."""
    path = os.path.join(torch.__path__[0], "version.py") if hasattr(torch, "__path__") else ""
    if not os.path.exists(path):  # the user's own module of that name
        return
    version = runpy.run_path(path)
    cuda = version.get("cuda")
    if cuda and cuda.split(".")[0] == CUDA_MAJOR:
        return
    kind = f"for CUDA {cuda}" if cuda else "without CUDA"
    host.stop(f"{sys.executable} has PyTorch {version['__version__']}, which was built {kind}; {INSTALL_ADVICE}")


def check_card(torch: ModuleType) -> None:
    oldest = min(map(int, re.findall(r"sm_(\d+)", torch._C._cuda_getArchFlags())))
    if oldest > host.TARGET:
        host.stop(
            f"{host.CARD} is sm_{host.TARGET}, and PyTorch {torch.__version__} has no kernels for a card before "
            f"sm_{oldest}; choose a newer card, or give a profile to `warpclock model`"
        )
