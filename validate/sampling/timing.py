"""Times one case: several passes on warm caches and several on cold ones, with a median for each launch."""

import ctypes
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

Row = dict[str, int | float | str]
Work = Callable[[], object]

OTHER_DATA_BYTES = 256 << 20
PAUSE_S = 0.0002
LONG_PASS_S = 0.001
LONG_CASE_PASSES = 3


class Launch(NamedTuple):
    """What ran, which must be the same in every pass."""

    grid: str
    block: str
    cluster: str
    registers: str
    shared_bytes: str
    kernel: str


class Record(NamedTuple):
    start_ns: int
    duration_ns: int
    launch: Launch


class Device(Protocol):
    case_limit_s: int  # after which a case is taken to hang

    def prepare(self, seed: int) -> tuple[Work, Row]:
        """Makes a case's inputs. Returns its work, and any columns that only this step can know."""

    def is_full(self) -> bool:
        """Whether the prepared cases must be timed before another is prepared."""

    def synchronize(self) -> None: ...

    def fill_l2_with_other_data(self) -> None: ...


class Recorder:
    """CUPTI's activity records, through activity.c."""

    def __init__(self, library: Path) -> None:
        self.library = ctypes.CDLL(str(library.resolve()))
        self.library.activity_take.restype = ctypes.c_char_p
        if status := self.library.activity_start():
            raise RuntimeError(f"CUPTI did not start (error {status}); this needs an NVIDIA GPU and its driver")

    def take(self) -> list[Record]:
        lines = (line.split(",", 7) for line in self.library.activity_take().decode().splitlines())
        return sorted(Record(int(start), int(duration), Launch(*rest)) for start, duration, *rest in lines)


def split_passes(records: list[Record], count: int, last: int = 0) -> list[list[Record]]:
    """Keeps only the `last` records of each pass, if given."""
    length, left_over = divmod(len(records), count)
    if left_over or length < max(1, last):
        raise RuntimeError(f"{count} passes made {len(records)} launches")
    return [records[i * length : (i + 1) * length][-last:] for i in range(count)]


def in_order_of(model: list[Record], records: list[Record]) -> list[Record]:
    """Matches a pass's launches to the first pass's, since launches on several streams may swap places."""
    by_launch: dict[Launch, list[Record]] = {}
    for record in reversed(records):
        by_launch.setdefault(record.launch, []).append(record)
    try:
        return [by_launch[record.launch].pop() for record in model]
    except LookupError:
        raise RuntimeError("the passes launched different kernels") from None


def busy_ns(records: list[Record]) -> int:
    """The time in which anything ran. It is below the sum of the durations if launches overlap."""
    total = end = 0
    for start, duration, _ in sorted(records):
        total += max(0, start + duration - max(start, end))
        end = max(end, start + duration)
    return total


def median_us(times_ns: list[int]) -> float:
    return round(statistics.median(times_ns) / 1000, 3)


def spread_us(times_ns: list[int]) -> float:
    low, _, high = statistics.quantiles(times_ns, n=4, method="inclusive")
    return round((high - low) / 1000, 3)


def summarize(warm: list[list[Record]], cold: list[list[Record]]) -> tuple[Row, list[Row]]:
    """The case's times, and a row for each launch."""
    times: Row = {"busy_us": median_us([busy_ns(records) for records in warm])}
    launches: list[Row] = [record.launch._asdict() for record in warm[0]]
    for passes, median, spread in ((warm, "time_us", "spread_us"), (cold, "cold_us", "cold_spread_us")):
        durations = [[record.duration_ns for record in in_order_of(warm[0], records)] for records in passes]
        sums = [sum(one_pass) for one_pass in durations]
        times |= {median: median_us(sums), spread: spread_us(sums)}
        for index, launch in enumerate(launches):
            launch[median] = median_us([one_pass[index] for one_pass in durations])
    return times, launches


@dataclass
class Timer:
    device: Device
    recorder: Recorder
    passes: int

    def raise_clock(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            self.device.fill_l2_with_other_data()

    def run_pass(self, work: Work, pause_s: float) -> float:
        """Returns the seconds that it took. Sleeping would overshoot so short a pause."""
        start = time.perf_counter() + pause_s
        while time.perf_counter() < start:
            pass
        work()
        self.device.synchronize()
        return time.perf_counter() - start

    def measure(self, work: Work) -> tuple[Row, list[Row]]:
        """The GPU idles before each pass for as long as a pass takes, within bounds, to stay below its power limit."""
        pass_s = self.run_pass(work, 0)
        if pass_s < LONG_PASS_S:
            pass_s = self.run_pass(work, pass_s)
        count = self.passes if pass_s < LONG_PASS_S else LONG_CASE_PASSES
        pause_s = min(max(PAUSE_S, pass_s), LONG_PASS_S)
        self.recorder.take()
        for _ in range(count):
            self.run_pass(work, pause_s)
        warm = split_passes(self.recorder.take(), count)
        cold_count = (count + 1) // 2
        for _ in range(cold_count):
            self.device.fill_l2_with_other_data()
            self.run_pass(work, pause_s)
        times, launches = summarize(warm, split_passes(self.recorder.take(), cold_count, last=len(warm[0])))
        return times | {"passes": count}, launches
