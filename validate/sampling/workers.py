"""Times many cases in a given time, in worker processes that write a journal and are replaced if they die.

A library takes far longer to choose or compile a kernel than the GPU takes to run it. So the workers prepare cases all
at once, and then each times its own with the GPU to itself.
"""

import fcntl
import json
import multiprocessing
import multiprocessing.connection
import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sampling.timing import Device, Row, Timer, Work

PREPARE_S = 1.5
MOST_PREPARED = 100
CLOCK_RAMP_S = 0.01
NO_SEED = -1


def read_journals(folder: Path) -> list[dict[str, Any]]:
    """A killed worker may leave half a line."""
    lines = (line for path in sorted(folder.glob("*.jsonl")) for line in path.read_text().splitlines(keepends=True))
    return [json.loads(line) for line in lines if line.endswith("}\n")]


@contextmanager
def locked(path: Path, mode: int) -> Iterator[None]:
    """A file lock, since that is freed when its holder dies."""
    with path.open("w") as file:
        fcntl.flock(file, mode)
        yield


@dataclass
class Worker:
    folder: Path
    seeds: Sequence[int]
    make_timer: Callable[[], Timer]
    deadline: float

    def __post_init__(self) -> None:
        self.current_seed = multiprocessing.RawValue("q", NO_SEED)

    def write(self, row: Row, launches: Sequence[Row] = ()) -> None:
        with (self.folder / f"{os.getpid()}.jsonl").open("a") as journal:
            journal.write(json.dumps({"case": row, "launches": launches}) + "\n")

    @contextmanager
    def attempt(self, seed: int, device: Device) -> Iterator[None]:
        """Records a failure with its cause. If CUDA is left unusable, or the case hangs, the process ends."""
        self.current_seed.value = seed
        signal.alarm(device.case_limit_s)
        try:
            yield
        except Exception as error:
            self.write({"seed": seed, "failure": f"{type(error).__name__}: {error}".splitlines()[0][:200]})
            device.synchronize()
        signal.alarm(0)
        self.current_seed.value = NO_SEED

    def prepare(self, device: Device, seeds: list[int]) -> list[tuple[Row, Work]]:
        prepared: list[tuple[Row, Work]] = []
        end = min(self.deadline, time.monotonic() + PREPARE_S)
        while (
            seeds and time.monotonic() < end and len(prepared) < MOST_PREPARED and not (prepared and device.is_full())
        ):
            seed = seeds.pop()
            with self.attempt(seed, device):
                work, columns = device.prepare(seed)
                work()
                device.synchronize()
                prepared.append(({"seed": seed, **columns}, work))
        return prepared

    def measure(self, timer: Timer, prepared: list[tuple[Row, Work]]) -> None:
        timer.raise_clock(CLOCK_RAMP_S)
        for row, work in prepared:
            with self.attempt(int(row["seed"]), timer.device):
                times, launches = timer.measure(work)
                self.write(row | times, launches)
        prepared.clear()

    def run(self) -> None:
        """No one starts to prepare while another waits to measure."""
        gpu, waiting = self.folder / "gpu.lock", self.folder / "waiting.lock"
        done = {entry["case"]["seed"] for entry in read_journals(self.folder)}
        seeds = [seed for seed in reversed(self.seeds) if seed not in done]
        with locked(gpu, fcntl.LOCK_SH):
            timer = self.make_timer()
        while seeds and time.monotonic() < self.deadline:
            with locked(waiting, fcntl.LOCK_EX):
                pass
            with ExitStack() as queue:
                with locked(gpu, fcntl.LOCK_SH):
                    prepared = self.prepare(timer.device, seeds)
                    queue.enter_context(locked(waiting, fcntl.LOCK_SH))
                with locked(gpu, fcntl.LOCK_EX):
                    self.measure(timer, prepared)

    def start(self) -> multiprocessing.process.BaseProcess:
        self.current_seed.value = NO_SEED
        process = multiprocessing.get_context("fork").Process(target=self.run)
        process.start()
        return process


def gather(folder: Path, seeds: Sequence[int], make_timer: Callable[[], Timer], count: int, seconds: float) -> None:
    """Goes through `seeds` with `count` workers, skipping those that the journals in `folder` already hold."""
    folder.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + seconds
    workers = [Worker(folder, seeds[i::count], make_timer, deadline) for i in range(count)]
    running = {worker.start(): worker for worker in workers}
    has_failed = False
    while running:
        ended = multiprocessing.connection.wait([process.sentinel for process in running])
        for process in [process for process in running if process.sentinel in ended]:
            process.join()
            worker, status = running.pop(process), process.exitcode or 0
            if status and worker.current_seed.value == NO_SEED:
                has_failed = True
            elif status:
                if status < 0:
                    cause = "timed out" if status == -signal.SIGALRM else signal.Signals(-status).name
                    worker.write({"seed": worker.current_seed.value, "failure": cause})
                running[worker.start()] = worker
    if has_failed:
        raise SystemExit(f"a worker failed outside any case; what was measured is in {folder}")
