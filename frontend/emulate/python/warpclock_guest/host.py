"""What `warpclock` tells the program, through frontend/emulate/environment.c, and the way back to it."""

import ctypes
import functools
import glob
import os
import sys
from typing import NoReturn

CARD = os.environ["WARPCLOCK_CARD"]
TARGET = int(os.environ["WARPCLOCK_TARGET"])  # 90 for sm_90
SAMPLES = os.environ["WARPCLOCK_SAMPLES"] == "1"
CARD_CACHE = os.environ["WARPCLOCK_CARD_CACHE"]
_STAND_INS = os.environ["WARPCLOCK_STAND_INS"]
_REPORT = os.environ["WARPCLOCK_REPORT"]


@functools.cache
def runtime() -> ctypes.CDLL:
    """The stand-in CUDA runtime, which holds the virtual GPU."""
    return ctypes.CDLL(os.path.join(_STAND_INS, "libwarpclock-runtime.so"))


def load_stand_ins() -> None:
    """A wheel looks for NVIDIA's libraries beside itself first, unless one of that name is loaded already."""
    for path in sorted(glob.glob(os.path.join(glob.escape(_STAND_INS), "lib*.so.[0-9]*"))):
        ctypes.CDLL(path, mode=ctypes.RTLD_GLOBAL)


def report(name: str, value: object = "") -> None:
    """Adds a line to what frontend/emulate/python_report.c reads once the program has ended."""
    if os.path.isdir(os.path.dirname(_REPORT)):  # a worker may outlive the run
        with open(_REPORT, "a", encoding="utf-8", errors="replace") as file:
            print(name, *str(value).split(), file=file)


@functools.cache
def note(text: str) -> None:
    """Tells the user, once."""
    print(f"warpclock: {text}", file=sys.__stderr__, flush=True)


def stop(text: str) -> NoReturn:
    """Ends the run with this error. An exception would not do, since the script could catch it and go on."""
    report("failure", text)
    sys.stdout.flush()
    os._exit(1)
