"""Prints how far `warpclock model` is from `warpclock sim` on the same traces, for several cards."""

import argparse
import os
import random
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from generated.features import from_text
from generated.source import program_of, whole_source
from sampling.errors import error_percent, print_errors, run_warpclock
from sampling.tables import MEASUREMENTS, Tables

CARDS = "h100,v100,a100,t4,rtx3090,l4"
LONGEST_US = 25  # on an H200; the formulas find short kernels hardest


def short_kernels(count: int) -> dict[str, str]:
    """Features by name, of generated kernels from the part that only reports."""
    cases = [case for case in Tables(MEASUREMENTS / "h200", "generated").cases("report") if "failure" not in case]
    short = [case for case in cases if float(case["time_us"]) < LONGEST_US]
    return {f"seed-{case['seed']}": str(case["features"]) for case in random.Random(1).sample(short, count)}


def emulate(warpclock: str, folder: Path, name: str, features: str) -> Path:
    source, trace = folder / f"{name}.cu", folder / f"{name}.wct"
    source.write_text(whole_source(program_of(from_text(features))))
    run_warpclock(warpclock, "emulate", source, "--arch", "h100", "--threads", "1", "-o", trace)
    return trace


def errors_by_card(options: argparse.Namespace, trace: Path) -> dict[str, float]:
    """Leaves out a card that lacks a unit or the shared memory that the trace needs: both engines refuse it."""

    def time_us(engine: str, card: str) -> float:
        launches = run_warpclock(options.warpclock, engine, trace, "--arch", card, "--threads", "1", "--csv")
        return sum(float(launch["time_us"]) for launch in launches)

    errors = {}
    for card in options.cards.split(","):
        try:
            replayed_us = time_us("sim", card)
        except RuntimeError:
            continue
        errors[card] = error_percent(time_us("model", card), replayed_us)
    return errors


def print_agreement(title: str, options: argparse.Namespace, traces: list[Path], pool: ThreadPoolExecutor) -> None:
    groups = defaultdict(list)
    for trace, errors in zip(traces, pool.map(partial(errors_by_card, options), traces), strict=True):
        for card, error in errors.items():
            groups[card].append(error)
            if not -50 < error < 100:
                print(f"{trace.stem} is twice off on {card}: {error:+.0f}%")
    print_errors(title, groups)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpclock")
    parser.add_argument("traces", type=Path, nargs="*")
    parser.add_argument("--cards", default=CARDS)
    parser.add_argument("--generated", type=int, default=60, help="also emulate this many short generated kernels")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        print_agreement("given traces on", options, options.traces, pool)
        kernels = short_kernels(options.generated)
        traces = list(pool.map(partial(emulate, options.warpclock, Path(folder)), kernels, kernels.values()))
        print_agreement("generated kernels on", options, traces, pool)


if __name__ == "__main__":
    main()
