"""What the two scoring commands share: their options, running warpclock, and the table of errors."""

import argparse
import csv
import math
import statistics
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from sampling.draws import PARTS
from sampling.tables import MEASUREMENTS

TIME_COLUMNS = {"warm": "time_us", "cold": "cold_us"}


def scoring_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("warpclock")
    parser.add_argument("card")
    parser.add_argument("--part", choices=PARTS, default="fit")
    parser.add_argument("--cache", choices=TIME_COLUMNS, default="warm")
    parser.add_argument("--measurements", type=Path, default=MEASUREMENTS)
    parser.add_argument("--csv", type=Path, help="also write each case, with its prediction and error")
    return parser


def run_warpclock(*command: str | Path) -> list[dict[str, str]]:
    """Returns the rows of the CSV that it prints."""
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode:
        raise RuntimeError(run.stderr.strip())
    return list(csv.DictReader(run.stdout.splitlines()))


def error_percent(predicted_us: float, measured_us: float) -> float:
    return round(100 * (predicted_us - measured_us) / measured_us, 2)


def print_errors(heading: str, groups: Mapping[str, Sequence[float]]) -> None:
    """The 90th percentile is by nearest rank, and the bias is the mean of the signed errors."""
    width = max(map(len, [heading, *groups]))
    print(f"{heading:{width}}  cases    MAPE     90th     bias    least     most")
    for name, errors in groups.items():
        sizes = sorted(map(abs, errors))
        ninetieth = sizes[math.ceil(0.9 * len(sizes)) - 1]
        print(
            f"{name:{width}} {len(errors):6} {statistics.mean(sizes):6.1f}% {ninetieth:7.1f}%",
            *(f"{value:+7.1f}%" for value in (statistics.mean(errors), min(errors), max(errors))),
        )
