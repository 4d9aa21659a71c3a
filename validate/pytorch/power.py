"""Board power in a sustained loop, from NVML's energy counter."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import torch
from case import Launches

SETTLE_S, WINDOW_S, REST_S = 0.25, 0.25, 0.6
BATCH = 50


def next_step() -> tuple[float, float]:
    """The time and the joules when the counter next moves, which it does about every 100 ms."""
    import pynvml  # noqa: PLC0415 - only this mode needs it

    pynvml.nvmlInit()
    device = pynvml.nvmlDeviceGetHandleByUUID(f"GPU-{torch.cuda.get_device_properties(0).uuid}")
    before = after = pynvml.nvmlDeviceGetTotalEnergyConsumption(device)
    while after == before:
        after = pynvml.nvmlDeviceGetTotalEnergyConsumption(device)
    return time.monotonic(), after / 1000


def watts_after(settle_s: float) -> float:
    time.sleep(settle_s)
    start_s, start_joules = next_step()
    time.sleep(WINDOW_S)
    end_s, end_joules = next_step()
    return (end_joules - start_joules) / (end_s - start_s)


idle_watts = cache(partial(watts_after, REST_S))


def run_batch(launches: Launches) -> None:
    for _ in range(BATCH):
        launches()
    torch.cuda.synchronize()


def print_power(name: str, launches: Launches) -> None:
    """Prints the case, the board's watts at rest and in the loop, and the loop's passes a second."""
    torch.cuda.synchronize()
    idle = idle_watts()
    with ThreadPoolExecutor(1) as watcher:
        watts = watcher.submit(watts_after, SETTLE_S)
        settled_s = time.monotonic() + SETTLE_S
        while time.monotonic() < settled_s:
            run_batch(launches)
        start_s, passes = time.monotonic(), 0
        while not watts.done() or passes == 0:
            run_batch(launches)
            passes += BATCH
        passes_per_s = passes / (time.monotonic() - start_s)
    print(f"power {name},{idle:.1f},{watts.result():.1f},{passes_per_s:.1f}", flush=True)
