"""Runs PyTorch validation cases outside and inside the profiler's region, and compares the results bit by bit.

usage: warpclock capture --profile-from-start off -o T.wct -- python3 same_results.py SUITE REGEX [SHARE SHARES]
"""

import re
import sys
import time
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).parents[2] / "validate" / "pytorch"))
from case import CASES, Case
from run import load_suite, run_marked


def bytes_of(result: object) -> list[torch.Tensor]:
    if isinstance(result, torch.Tensor):
        return [result.detach().reshape(-1).contiguous().view(torch.uint8).clone()]
    return [part for item in result for part in bytes_of(item)] if isinstance(result, (tuple, list)) else []


def are_equal(first: list[torch.Tensor], second: list[torch.Tensor]) -> bool:
    return all(torch.equal(a, b) for a, b in zip(first, second, strict=True))


def verdict_on(case: Case) -> str:
    torch.manual_seed(0)
    launches = case.set_up()
    plain = [bytes_of(launches()) for _ in range(3)]
    traced: list[object] = []
    run_marked(case.name, lambda: traced.append(launches()))
    if not plain[0] or not all(are_equal(plain[0], other) for other in plain[1:]):
        return "unrepeatable"
    changed = [int((a != b).sum()) for a, b in zip(plain[0], bytes_of(traced), strict=True)]
    return f"DIFFERENT in {changed} of {[len(part) for part in plain[0]]} bytes:" if any(changed) else "same"


def main() -> None:
    suite, pattern, *share = sys.argv[1:]
    first, step = map(int, share or (0, 1))
    load_suite(suite)
    torch.set_default_device("cuda")
    torch.autograd.set_multithreading_enabled(False)
    for case in [case for case in CASES if re.search(pattern, case.name)][first::step]:
        start = time.monotonic()
        print(verdict_on(case), case.name, f"{time.monotonic() - start:.1f} s", flush=True)


if __name__ == "__main__":
    main()
