"""Emulates the Triton cases that were captured on a card, and compares results, counts and predicted times."""

import argparse
import csv
import statistics
import sys
import tempfile
from pathlib import Path

from sampling.errors import error_percent, run_warpclock
from sampling.tables import MEASUREMENTS
from triton_cases.capture import command_for
from triton_cases.cases import case_of

CLOSE_TIME_PERCENT = 2
MOST_MAGNITUDE_ERROR = 1e-4


def predict(options: argparse.Namespace, trace: Path) -> dict[str, dict[str, str]]:
    """The launch in each seed's range."""
    launches = run_warpclock(options.warpclock, "sim", trace, "--arch", options.card, "--csv")
    return {launch["range"]: launch for launch in launches if launch["range"]}


def result_verdict(seed: int, emulated: dict[str, str], captured: dict[str, str]) -> str:
    """Only approximate functions and the order of atomic sums may change a bit."""
    if emulated["checksum"] == captured["checksum"]:
        return "same"
    case = case_of(seed)
    is_exact = case["kernel"] in ("product", "tma_product", "transpose") and case.get("epilogue") != "split"
    error = abs(float(emulated["magnitude"]) / float(captured["magnitude"]) - 1)
    return "close" if error <= MOST_MAGNITUDE_ERROR and not is_exact else "WRONG"


def compare(options: argparse.Namespace, captured_trace: Path) -> list[tuple[bool, float]]:
    """Prints a line for each case, and returns whether its result and count agree, and how far its times differ."""
    with tempfile.TemporaryDirectory() as folder:
        trace, command = Path(folder) / "emulated.wct", command_for(int(captured_trace.stem))
        results = run_warpclock(options.warpclock, "emulate", "--arch", options.card, "-o", trace, "--", *command)
        emulated, captured = predict(options, trace), predict(options, captured_trace)
    verdicts = []
    recorded = csv.DictReader(captured_trace.with_suffix(".csv").read_text().splitlines())
    for result, wanted in zip(results, recorded, strict=True):
        seed = result["seed"]
        verdict = result_verdict(int(seed), result, wanted)
        count = int(captured[seed]["warp_instructions"])
        extra = int(emulated[seed]["warp_instructions"]) - count
        error = error_percent(float(emulated[seed]["time_us"]), float(captured[seed]["time_us"]))
        print(f"{seed}  {captured[seed]['name']:20} {verdict:6} {count:12} {extra:+6} {error:+7.2f}%", flush=True)
        verdicts.append((verdict != "WRONG" and extra == 0, abs(error)))
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpclock")
    parser.add_argument("card")
    parser.add_argument("--measurements", type=Path, default=MEASUREMENTS)
    parser.add_argument("--traces", type=int, help="take only the first of them, each of which has ten cases")
    options = parser.parse_args()
    traces = sorted((options.measurements / options.card / "triton").glob("*.wct"))[: options.traces]
    if not traces:
        parser.error(f"no Triton cases were captured on {options.card}; `make capture-triton` does that")
    print(f"seed     {'kernel':20} result instructions  extra     time")
    agreements, errors = zip(*(verdict for trace in traces for verdict in compare(options, trace)), strict=True)
    close = sum(error <= CLOSE_TIME_PERCENT for error in errors)
    print(f"\n{sum(agreements)} of {len(agreements)} cases have the captured result and count.")
    print(f"The times of {close} are within {CLOSE_TIME_PERCENT}%.", end=" ")
    print(f"They differ by {statistics.mean(errors):.2f}% on average, and by {max(errors):.2f}% at most.")
    return int(not all(agreements))


if __name__ == "__main__":
    sys.exit(main())
