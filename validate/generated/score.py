"""Emulates a card's generated cases from their features, and prints the error of `warpclock sim` by feature."""

import argparse
import os
import random
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from generated.cubins import code_digest, machine_code
from generated.features import from_text
from generated.source import program_of, whole_source
from sampling.errors import TIME_COLUMNS, error_percent, print_errors, run_warpclock, scoring_parser
from sampling.tables import Tables, write_csv
from sampling.timing import Row

LABELLED_SETTINGS = ("theme", "pattern", "pipe", "space", "uneven")
LEAST_GROUP_CASES = 5
NAME_LENGTHS = range(1, 160, 16)


def emulate(options: argparse.Namespace, case: Row, folder: Path) -> Path:
    """Returns a trace of the very instructions that were timed.

    For a few kernels, nvcc chooses between two versions by the length of the file's name, so several are tried.
    """
    program, trace = program_of(from_text(str(case["features"]))), folder / "case.wct"
    for length in NAME_LENGTHS:
        source = folder / f"{'k' * length}.cu"
        source.write_text(whole_source(program))
        keep = f"--keep --keep-dir {folder}"
        run_warpclock(options.warpclock, "emulate", source, "--arch", options.card, "--nvcc", keep, "-o", trace)
        if code_digest(machine_code(next(folder.glob(f"{source.stem}.*cubin")).read_bytes()), program) == case["code"]:
            return trace
    raise RuntimeError("it compiles to other code than was timed; use the nvcc of the setup file")


def predict(options: argparse.Namespace, case: Row) -> Row:
    settings = ("--arch", options.card, "--cache", options.cache, "--threads", "1", "--csv")
    try:
        with tempfile.TemporaryDirectory() as folder:
            launches = run_warpclock(options.warpclock, "sim", emulate(options, case, Path(folder)), *settings)
    except RuntimeError as error:
        return case | {"failure": str(error)}
    predicted_us = round(sum(float(launch["time_us"]) for launch in launches), 3)
    return case | {
        "warp_instructions": sum(int(launch["warp_instructions"]) for launch in launches),
        "limiter": max(launches, key=lambda launch: float(launch["time_us"]))["limiter"],
        "predicted_us": predicted_us,
        "error_percent": error_percent(predicted_us, float(case[TIME_COLUMNS[options.cache]])),
    }


def labels_of(case: Row) -> set[str]:
    features = [each for each in from_text(str(case["features"])) if each["kind"] not in ("buffer", "program")]
    settings = {f"{each['kind']} {key}={each[key]}" for each in features for key in LABELLED_SETTINGS if key in each}
    return {each["kind"] for each in features if each["kind"] != "kernel"} | settings | {f"limiter={case['limiter']}"}


def print_report(cases: list[Row], shows_features: bool) -> None:
    groups = defaultdict(list)
    for case in cases if shows_features else []:
        for label in sorted(labels_of(case)):
            groups[label].append(float(case["error_percent"]))
    ranked = sorted(groups.items(), key=lambda group: -sum(map(abs, group[1])) / len(group[1]))
    large = {label: errors for label, errors in ranked if len(errors) >= LEAST_GROUP_CASES}
    print_errors("cases with", {**large, "all": [float(case["error_percent"]) for case in cases]})


def main() -> int:
    parser = scoring_parser(__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, sys.maxsize), metavar=("FIRST", "LAST"))
    parser.add_argument("--sample", type=int, help="take only this many of those, at random but always the same")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    stored = Tables(options.measurements / options.card, "generated").cases(options.part)
    chosen = [case for case in stored if options.seeds[0] <= int(case["seed"]) <= options.seeds[1]]
    timed = [case for case in chosen if "failure" not in case]
    if not timed:
        parser.error(f"the part '{options.part}' has no timed case among those seeds")
    timed.sort(key=lambda case: random.Random(f"sample {case['seed']}").random())
    with ThreadPoolExecutor(options.jobs) as pool:
        cases = list(pool.map(partial(predict, options), timed[: options.sample]))
    if options.csv:
        write_csv(options.csv, cases)
    predicted = [case for case in cases if "failure" not in case]
    if predicted:
        print_report(predicted, options.part == "fit")
    print(f"\n{len(chosen) - len(timed)} of the {len(chosen)} cases among those seeds failed on the GPU.")
    for case in cases:
        if "failure" in case:
            print(f"seed {case['seed']}: {case['failure']}", file=sys.stderr)
    return int(len(predicted) < len(cases))


if __name__ == "__main__":
    sys.exit(main())
