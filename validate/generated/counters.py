"""Reads the counters of compiled cases of the fitting part with Nsight Compute, and adds them to a card's tables."""

import argparse
import csv
import subprocess
import sys
import time
from itertools import groupby
from pathlib import Path

from generated.cubins import compiled_seeds
from generated.device import DriverDevice
from sampling.draws import part_of
from sampling.tables import MEASUREMENTS, Tables, write_csv
from sampling.timing import Row, Work

COUNTER_LIST = Path(__file__).parent.parent / "scripts" / "one-pass-counters.txt"
NCU_FLAGS = "--clock-control none --cache-control none --profile-from-start off --csv --page raw --print-units base"
WARM_UP_PASSES = 2


def counter_names() -> list[str]:
    return ["gpu__time_duration.sum", *(line for line in COUNTER_LIST.read_text().splitlines() if line[0] != "#")]


def run_counted(device: DriverDevice, work: Work) -> None:
    device.synchronize()
    device.call("cuProfilerStart")
    work()
    device.synchronize()
    device.call("cuProfilerStop")


def run_cases(cubins: Path, tables: Tables, seconds: float) -> None:
    """Runs each timed case that has no counters: once on warm caches, and once on cold ones."""
    deadline = time.monotonic() + seconds
    timed = {int(row["seed"]) for row in tables.read("cases") if "failure" not in row}
    wanted = timed - {int(row["seed"]) for row in tables.read("counters")}
    device = DriverDevice(cubins)
    for seed in compiled_seeds(cubins):
        if seed in wanted and part_of(seed) == "fit" and time.monotonic() < deadline:
            work, _ = device.prepare(seed)
            for _ in range(WARM_UP_PASSES):
                work()
            run_counted(device, work)
            device.fill_l2_with_other_data()
            run_counted(device, work)


def store(report: Path, tables: Tables) -> None:
    """In Nsight Compute's report, a kernel's name gives its seed, and a case's warm launches precede its cold ones."""
    table = csv.DictReader(line for line in report.read_text().splitlines() if line.startswith('"'))
    launches = (row for row in table if row["ID"])
    rows, names = tables.read("counters"), counter_names()
    for name, group in groupby(launches, key=lambda row: row["Kernel Name"].split("_")[0]):
        both = list(group)
        for index, launch in enumerate(both):
            is_cold, place = divmod(index, len(both) // 2)
            row: Row = {"seed": name.removeprefix("seed"), "cache": "cold" if is_cold else "warm", "launch": place}
            rows.append(row | {counter: launch[counter].replace(",", "") for counter in names})
    write_csv(tables.path("counters"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("card", help="the GPU at hand, as 'warpclock archs' names it")
    parser.add_argument("--cubins", type=Path, required=True, help="the folder that generated.cubins filled")
    parser.add_argument("--report", type=Path, required=True, help="a file for Nsight Compute's own report")
    parser.add_argument("--measurements", type=Path, default=MEASUREMENTS)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--under-ncu", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    tables = Tables(options.measurements / options.card, "generated")
    if options.under_ncu:
        run_cases(options.cubins, tables, options.seconds)
        return
    ncu = ["ncu", *NCU_FLAGS.split(), "--metrics", ",".join(counter_names()), "--log-file", options.report]
    subprocess.run([*ncu, sys.executable, "-m", "generated.counters", *sys.argv[1:], "--under-ncu"], check=True)
    store(options.report, tables)


if __name__ == "__main__":
    main()
