"""Runs a suite of PyTorch cases: once for a trace, repeatedly for timing or power, or on prepared caches for counters.

The launches that count lie between cudaProfilerStart and Stop, in an NVTX range named CASE or CASE:CACHE.
A line on stdout names each such region. Each folder beside this file is a suite.
"""

import argparse
import importlib
import sys
import time
import traceback
from functools import cache
from pathlib import Path

import torch
from case import CASES, Case, Launches
from power import print_power

WARM_UP_PASSES = 3
MEASURED_PASSES = {"time": 21, "count": 1}
OTHER_DATA_BYTES = 256 << 20
CLOCK_RAMP_S = 0.3
PAUSE_S = 0.001  # Tensor kernels launched back to back would heat the chip and meet its power limit.


@cache
def other_data() -> torch.Tensor:
    return torch.zeros(OTHER_DATA_BYTES // 4)


def fill_l2_with_other_data() -> None:
    other_data().sum()
    torch.cuda.synchronize()


def raise_clock() -> None:
    end = time.monotonic() + CLOCK_RAMP_S
    while time.monotonic() < end:
        fill_l2_with_other_data()


def run_marked(name: str, launches: Launches) -> None:
    torch.cuda.synchronize()
    print("region", name, flush=True)
    time.sleep(PAUSE_S)
    with torch.cuda.profiler.profile(), torch.cuda.nvtx.range(name):
        launches()
        torch.cuda.synchronize()


def run_case(mode: str, case: Case) -> None:
    print("case", case.name, flush=True)
    torch.manual_seed(0)
    launches = case.set_up()
    for _ in range(WARM_UP_PASSES):
        launches()
    if mode == "power":
        print_power(case.name, launches)
        return
    if mode == "once":
        run_marked(case.name, launches)
        return
    for caches in case.caches:
        for _ in range(MEASURED_PASSES[mode]):
            if caches == "cold":
                fill_l2_with_other_data()
            run_marked(f"{case.name}:{caches}", launches)


def succeeds(mode: str, case: Case) -> bool:
    try:
        run_case(mode, case)
    except Exception:  # noqa: BLE001 - one case that a card cannot run must not cost the rest
        traceback.print_exc()
        return False
    return True


def load_suite(suite: str) -> None:
    for module in sorted((Path(__file__).parent / suite).glob("*.py")):
        importlib.import_module(f"{suite}.{module.stem}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite")
    parser.add_argument("mode", choices=["list", "once", "power", *MEASURED_PASSES])
    parser.add_argument("cases", nargs="*", metavar="case", help="by default all")
    options = parser.parse_args()

    load_suite(options.suite)
    by_name = {case.name: case for case in CASES}
    for name in set(options.cases) - set(by_name):
        parser.error(f"the suite '{options.suite}' has no case '{name}'; the mode 'list' names them")
    chosen = [by_name[name] for name in options.cases or by_name]
    if options.mode == "list":
        print(*(case.name for case in chosen), sep="\n")
        return 0
    torch.set_default_device("cuda")
    # The backward pass then launches from this thread, inside its NVTX range.
    torch.autograd.set_multithreading_enabled(False)
    if options.mode != "once":
        print(f"built with PyTorch {torch.__version__}, cuDNN {torch.backends.cudnn.version()}", flush=True)
        raise_clock()
    failures = [case.name for case in chosen if not succeeds(options.mode, case)]
    if failures:
        print("failed:", *failures, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
