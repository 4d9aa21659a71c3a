"""Runs a card's measured models on the virtual GPU. Prints the errors of PyTorch's own kernels and of peak memory."""

import argparse
import json
import re
import resource
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from models.library import is_own_kernel
from sampling.draws import PARTS
from sampling.errors import error_percent, print_errors
from sampling.tables import MEASUREMENTS, Tables, write_csv
from sampling.timing import Row

SCRIPT = Path(__file__).parent / "run.py"


def measured_launches(tables: Tables) -> dict[str, list[Row]]:
    """By seed, each with its kernel's name."""
    names = {row["kernel"]: row["name"] for row in tables.read("kernels")}
    launches = defaultdict(list)
    for row in tables.read("launches"):
        launches[str(row["seed"])].append(row | {"kernel": names[row["kernel"]]})
    return launches


def output_of(*command: str | Path) -> str:
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode:
        raise RuntimeError(run.stderr.strip().splitlines()[-1])
    return run.stdout + run.stderr if "emulate" in command else run.stdout


def predict(warpclock: str, card: str, seed: str, folder: Path) -> Row:
    """A trace that the folder holds already is used again."""
    trace, log, result = (folder / f"{seed}.{suffix}" for suffix in ("wct", "log", "json"))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    if not log.exists():
        options = ("--arch", card, "--sample", "--profile-from-start", "off", "-o", trace)
        log.write_text(output_of(warpclock, "emulate", SCRIPT, *options, "--", seed))
    peak = re.search(r"peak_bytes (\d+)", log.read_text())
    if not peak:
        raise RuntimeError(f"the script did not reach its end; see {log}")
    result.write_text(output_of(warpclock, "sim", trace, "--arch", card, "--threads", "1", "--json"))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    kernels = json.loads(result.read_text())["results"][0]["kernels"]
    return {
        "predicted_own_us": round(sum(kernel["time_us"] for kernel in kernels if kernel["method"] != "model"), 2),
        "predicted_library_us": round(sum(kernel["time_us"] for kernel in kernels if kernel["method"] == "model"), 2),
        "predicted_peak_bytes": int(peak[1]),
        "cpu_s": round(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, 1),
    }


def score(case: Row, launches: list[Row], predicted: Row) -> Row:
    own_us = sum(float(launch["time_us"]) for launch in launches if is_own_kernel(launch))
    return predicted | {
        "own_us": round(own_us, 2),
        "own_error_percent": error_percent(float(predicted["predicted_own_us"]), own_us),
        "peak_error_percent": error_percent(float(predicted["predicted_peak_bytes"]), float(case["peak_bytes"])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpclock")
    parser.add_argument("card")
    parser.add_argument("--part", choices=PARTS, default="fit")
    parser.add_argument("--seeds", nargs="+", help="only these cases of the part")
    parser.add_argument("--traces", type=Path, help="a folder that keeps the traces and results, for the next run")
    parser.add_argument("--measurements", type=Path, default=MEASUREMENTS)
    parser.add_argument("--csv", type=Path, help="also write each case, with its predictions and errors")
    options = parser.parse_args()
    tables = Tables(options.measurements / options.card, "models")
    launches = measured_launches(tables)
    cases = [case for case in tables.cases(options.part) if not options.seeds or case["seed"] in options.seeds]
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.traces or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for case in cases:
            seed = str(case["seed"])
            print(f"{seed:>3} {case['model']:30} {case['mode']:10}", end="", flush=True)
            try:
                case |= score(case, launches[seed], predict(options.warpclock, options.card, seed, folder))
            except RuntimeError as error:
                print("failed:", error)
                continue
            print(f"kernels {case['own_error_percent']:+6.1f}%  peak {case['peak_error_percent']:+5.1f}%", end="")
            print(f"  {case['cpu_s']:4.0f} s", flush=True)
    scored = [case for case in cases if "own_us" in case]
    for heading, column in (("own kernels", "own_error_percent"), ("peak memory", "peak_error_percent")):
        groups = defaultdict(list)
        for case in scored:
            groups[str(case["family"])].append(float(case[column]))
        if scored:
            print()
            print_errors(heading, {**groups, "all": [float(case[column]) for case in scored]})
    if options.csv:
        write_csv(options.csv, cases)
    if len(scored) < len(cases):
        raise SystemExit(f"{len(cases) - len(scored)} cases failed")


if __name__ == "__main__":
    main()
