"""Prints the error of scaling a recorded time to another card, on public timings of one shape on two cards.

Usage: scaling.py WARPCLOCK FOLDER_OF_TABLES
"""

import csv
import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import permutations
from pathlib import Path

LEAST_US = 20
KERNEL_NAMES = {"fp32": "sgemm", "fp64": "dgemm", "fp8": "e4m3"}


def is_product(shape):
    return shape["op"].startswith(("gemm", "conv", "attention"))


def scaled_times_us(warpclock, source, target, rows):
    """The tables have no launch shapes, so each kernel fills the GPU, and a product's has tiles in shared memory."""
    events = [
        {
            "cat": "kernel",
            "name": KERNEL_NAMES.get(shape["dtype"], "kernel"),
            "ts": i,
            "dur": times[source],
            "args": {"grid": [100000], "shared memory": 32768 if is_product(shape) else 0},
        }
        for i, (shape, times) in enumerate(rows)
    ]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump({"deviceProperties": [{"name": source}], "traceEvents": events}, file)
        file.flush()
        printed = subprocess.check_output([warpclock, "model", file.name, "--arch", target, "--json"])
    return [kernel["time_us"] for kernel in json.loads(printed)["results"][0]["kernels"]]


def main(warpclock, folder):
    times_by_shape = defaultdict(dict)
    for table in sorted(Path(folder).glob("*.csv")):
        for row in csv.DictReader(table.read_text().splitlines()):
            gpu, time_us = row.pop("gpu"), float(row.pop("time_us"))
            if time_us >= LEAST_US:
                times_by_shape[tuple(row.items())][gpu] = time_us
    rows_by_cards = defaultdict(list)
    for shape, times in times_by_shape.items():
        for cards in permutations(times, 2):
            rows_by_cards[cards].append((dict(shape), times))
    errors = defaultdict(list)
    for (source, target), rows in rows_by_cards.items():
        for (shape, times), scaled_us in zip(rows, scaled_times_us(warpclock, source, target, rows), strict=True):
            both = [abs(us / times[target] - 1) for us in (scaled_us, times[source])]
            errors["products" if is_product(shape) else "others"].append(both)
    for kind, pairs in errors.items():
        scaled, kept = zip(*pairs, strict=True)
        print(
            f"{kind}: {len(pairs)} pairs; median error {statistics.median(scaled):.0%}, 90th percentile "
            f"{statistics.quantiles(scaled, n=10)[-1]:.0%}; keeping the time, {statistics.median(kept):.0%}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
