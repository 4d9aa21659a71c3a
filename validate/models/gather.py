"""Measures the models that a card's tables lack, on the GPU at hand, into journals.

A batch of processes builds and warms up its models at once. Each is then timed with the GPU to itself.
"""

import argparse
import fcntl
import json
import multiprocessing
import signal
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import timm
import torch
import transformers.modeling_utils  # The workers would each take seconds to import it.
from torch.utils._python_dispatch import TorchDispatchMode

from models.cases import CASE_COUNT, case_of
from models.library import calls_library
from models.steps import step_of, warm_up
from sampling.tables import MEASUREMENTS, Tables, write_setup
from sampling.timing import Row, Work
from sampling.workers import locked

WALL_STEPS = 5
PROFILED_STEPS = 3
CASE_LIMIT_S = 120
ACTIVITIES = [torch.profiler.ProfilerActivity.CPU, torch.profiler.ProfilerActivity.CUDA]


def describe(argument: object) -> str:
    if isinstance(argument, torch.Tensor):
        return f"{str(argument.dtype).removeprefix('torch.')}{list(argument.shape)}{argument.stride()}".replace(" ", "")
    if isinstance(argument, list | tuple):
        return f"[{','.join(map(describe, argument))}]"
    return str(argument)


class Workspaces(TorchDispatchMode):
    """Counts the library calls by their arguments, and by the memory that they hold only while they run."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: Counter[tuple[str, str, int]] = Counter()

    def __torch_dispatch__(
        self,
        operator: torch._ops.OpOverload,
        types: object,
        arguments: tuple[object, ...] = (),
        options: dict[str, object] | None = None,
    ) -> object:
        if not calls_library(operator._schema.name):
            return operator(*arguments, **(options or {}))
        torch.cuda.reset_peak_memory_stats()
        result = operator(*arguments, **(options or {}))
        held_bytes = torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated()
        self.calls[operator._schema.name, " ".join(map(describe, arguments)), held_bytes] += 1
        return result

    def rows(self) -> list[Row]:
        return [
            {"operator": operator, "arguments": arguments, "workspace_bytes": held_bytes, "count": count}
            for (operator, arguments, held_bytes), count in self.calls.items()
        ]


def wall_us(step: Work) -> float:
    start = time.perf_counter()
    step()
    torch.cuda.synchronize()
    return round((time.perf_counter() - start) * 1e6, 1)


def profile_of(step: Work) -> torch.profiler.profile:
    with torch.profiler.profile(activities=ACTIVITIES) as profile:
        wall_us(step)
    return profile


def launches_of(profile: torch.profiler.profile, scratch: Path) -> list[Row]:
    """A launch's operator is the innermost one that was running."""
    profile.export_chrome_trace(str(scratch))
    events = json.loads(scratch.read_text())["traceEvents"]
    scratch.unlink()
    operators = {event["args"]["External id"]: event["name"] for event in events if event.get("cat") == "cpu_op"}
    on_gpu = [event for event in events if event.get("cat") in ("kernel", "gpu_memcpy", "gpu_memset")]
    return [
        {
            "kernel": event["name"] if event["cat"] == "kernel" else event["cat"].removeprefix("gpu_"),
            "operator": operators.get(event["args"].get("External id"), ""),
            "grid": "x".join(map(str, event["args"].get("grid", ()))),
            "block": "x".join(map(str, event["args"].get("block", ()))),
            "time_us": round(event["dur"], 2),
        }
        for event in sorted(on_gpu, key=lambda event: event["ts"])
    ]


def median_launches(steps: list[list[Row]]) -> list[Row]:
    """The first step's launches, each with its median time if all steps launched the same kernels."""
    if any([row["kernel"] for row in step] != [row["kernel"] for row in steps[0]] for step in steps):
        return steps[0]
    return [
        rows[0] | {"time_us": statistics.median(float(row["time_us"]) for row in rows)}
        for rows in zip(*steps, strict=True)
    ]


@contextmanager
def gpu_held(journals: Path, mode: int) -> Iterator[None]:
    """Afterwards, the others get the memory that PyTorch keeps in its cache."""
    with locked(journals / "gpu.lock", mode):
        yield
        torch.cuda.empty_cache()


def measure(seed: int, journals: Path) -> dict[str, Any]:
    """Wall times come before the profiler, which slows the host for good."""
    with gpu_held(journals, fcntl.LOCK_SH):
        step = step_of(case_of(seed))
        warm_up(step)
        step()
        case: Row = {"peak_bytes": torch.cuda.max_memory_allocated(), "resting_bytes": torch.cuda.memory_allocated()}
    with gpu_held(journals, fcntl.LOCK_EX):
        case["wall_us"] = statistics.median(wall_us(step) for _ in range(WALL_STEPS))
    with gpu_held(journals, fcntl.LOCK_SH):
        profile_of(lambda: torch.zeros(1, device="cuda"))
        with Workspaces() as workspaces:
            step()
    scratch = journals / f"{seed}.profile"
    with gpu_held(journals, fcntl.LOCK_EX):
        steps = [launches_of(profile_of(step), scratch) for _ in range(PROFILED_STEPS)]
    launches = median_launches(steps)
    held_bytes = torch.cuda.memory_allocated()
    torch._C._cuda_clearCublasWorkspaces()
    case["cublas_workspace_bytes"] = held_bytes - torch.cuda.memory_allocated()
    case["time_us"] = round(sum(float(launch["time_us"]) for launch in launches), 2)
    return {"case": {"seed": seed} | case, "launches": launches, "workspaces": workspaces.rows()}


def write_journal(seed: int, journals: Path) -> None:
    signal.alarm(CASE_LIMIT_S)
    try:
        entry = measure(seed, journals)
    except Exception as error:
        entry = {"case": {"seed": seed, "failure": f"{type(error).__name__}: {error}".splitlines()[0][:200]}}
    (journals / f"{seed}.jsonl").write_text(json.dumps({"launches": [], "workspaces": []} | entry) + "\n")
    print(entry["case"], flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("card", help="the GPU at hand, as 'warpclock archs' names it")
    parser.add_argument("--journals", type=Path, required=True, help="a folder for results as they come")
    parser.add_argument("--measurements", type=Path, default=MEASUREMENTS)
    parser.add_argument("--workers", type=int, default=10, help="the models that the GPU holds at once")
    options = parser.parse_args()
    write_setup(
        options.journals,
        f"PyTorch {torch.__version__}, cuDNN {torch._C._cudnn.getVersionInt()}, "
        f"transformers {transformers.__version__}, timm {timm.__version__}",
    )
    torch.set_num_threads(1)
    stored = Tables(options.measurements / options.card, "models").seeds()
    seeds = sorted(set(range(CASE_COUNT)) - stored, key=lambda seed: (seed % 4, seed))  # A batch mixes the families.
    for first in range(0, len(seeds), options.workers):
        workers = [
            multiprocessing.get_context("fork").Process(target=write_journal, args=(seed, options.journals))
            for seed in seeds[first : first + options.workers]
        ]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()


if __name__ == "__main__":
    main()
