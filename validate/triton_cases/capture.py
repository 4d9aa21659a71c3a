"""Captures the small Triton cases on the GPU at hand, ten to a trace, and keeps what each computed."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sampling.errors import run_warpclock
from sampling.tables import MEASUREMENTS, write_csv
from triton_cases.cases import FIRST_SMALL_SEED

SEEDS_PER_TRACE = 10


def command_for(first_seed: int) -> list[str]:
    return [sys.executable, "-m", "triton_cases.run", *map(str, range(first_seed, first_seed + SEEDS_PER_TRACE))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpclock")
    parser.add_argument("card", help="the GPU at hand, as 'warpclock archs' names it")
    parser.add_argument("--measurements", type=Path, default=MEASUREMENTS)
    parser.add_argument("--traces", type=int, default=10)
    options = parser.parse_args()
    folder = options.measurements / options.card / "triton"
    folder.mkdir(parents=True, exist_ok=True)

    def capture(first_seed: int) -> None:
        trace = folder / f"{first_seed}.wct"
        results = run_warpclock(
            options.warpclock, "capture", "--no-listing", "-o", trace, "--", *command_for(first_seed)
        )
        write_csv(trace.with_suffix(".csv"), results)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(capture, (FIRST_SMALL_SEED + i * SEEDS_PER_TRACE for i in range(options.traces))))


if __name__ == "__main__":
    main()
