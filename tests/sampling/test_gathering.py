"""The workers, the medians and the tables, on a stand-in for a GPU whose times are known."""

import os
import signal
import tempfile
import unittest
from pathlib import Path

from sampling.tables import Tables
from sampling.timing import Launch, Record, Timer, busy_ns
from sampling.workers import gather

REFUSED_SEED, FATAL_SEED = 4, 5


def launch(name: str) -> Launch:
    return Launch("2x1x1", "64x1x1", "0x0x0", "32", "0", name)


class StandIn:
    """A case's first kernel takes its seed in microseconds, or twice that on cold caches. Its second takes one."""

    case_limit_s = 60

    def __init__(self) -> None:
        self.records: list[Record] = []
        self.is_cold = False

    def prepare(self, seed: int) -> tuple:
        if seed == REFUSED_SEED:
            raise ValueError("no such type")
        if seed == FATAL_SEED:
            os.kill(os.getpid(), signal.SIGTERM)

        def work() -> None:
            self.records.append(Record(0, 1000 * seed * (1 + self.is_cold), launch("first<a, b>")))
            self.records.append(Record(10**6, 1000, launch("second")))
            self.is_cold = False

        return work, {}

    def is_full(self) -> bool:
        return False

    def synchronize(self) -> None:
        pass

    def fill_l2_with_other_data(self) -> None:
        self.records.append(Record(0, 90_000, launch("other")))
        self.is_cold = True

    def take(self) -> list[Record]:
        records, self.records = self.records, []
        return records


def make_timer() -> Timer:
    stand_in = StandIn()
    return Timer(stand_in, stand_in, 5)  # type: ignore[arg-type]


class Gathering(unittest.TestCase):
    def test_every_case_is_stored_once_with_its_times_or_its_failure(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            journals, tables = Path(folder, "journals"), Tables(Path(folder, "card"), "things")
            for seeds in (range(1, 7), range(1, 10)):
                gather(journals, seeds, make_timer, 2, 60)
                (journals / "setup.txt").write_text("gpu: none\n")
                tables.add(journals, lambda seed: {"square": seed * seed})
            cases = {int(row["seed"]): row for row in tables.read("cases")}
            self.assertEqual(list(cases), list(range(1, 10)))
            self.assertEqual([row["seed"] for row in tables.cases("report")], ["3", "7"])
            self.assertEqual(cases.pop(REFUSED_SEED)["failure"], "ValueError: no such type")
            self.assertEqual(cases.pop(FATAL_SEED)["failure"], "SIGTERM")
            for seed, row in cases.items():
                stored = [float(row[key]) for key in ("time_us", "cold_us", "square")]
                self.assertEqual(stored, [seed + 1, 2 * seed + 1, seed * seed])
            self.assertEqual([row["name"] for row in tables.read("kernels")], ["first<a, b>", "second"])
            launches = [(row["kernel"], row["time_us"]) for row in tables.read("launches") if row["seed"] == "6"]
            self.assertEqual(launches, [("0", "6.0"), ("1", "1.0")])

    def test_overlapping_launches_count_once_in_the_busy_time(self) -> None:
        spans = ((0, 10), (2, 3), (8, 6), (20, 1))
        self.assertEqual(busy_ns([Record(start, length, launch("k")) for start, length in spans]), 14 + 1)
