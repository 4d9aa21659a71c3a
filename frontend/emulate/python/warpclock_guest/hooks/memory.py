"""Reports the most memory that tensors held at once, and what was wanted if the script ends for lack of it."""

import atexit
import re
import sys
from collections.abc import Callable
from types import ModuleType

from .. import endings, host

AFTER = "torch"


def _requested_bytes(error: BaseException) -> int:
    """The cudaMallocAsync allocator takes no observer, and only its message says what it was asked for."""
    found = re.search(r"Requested\s*: ([\d.]+) ([KMG]iB|bytes)", str(error))
    return round(float(found[1]) * 1024 ** ["bytes", "KiB", "MiB", "GiB"].index(found[2])) if found else 1


def install(torch: ModuleType) -> None:
    wanted_bytes = 0

    def report_peak() -> None:
        if torch.cuda.is_initialized():
            host.report("tensor_bytes", torch.cuda.max_memory_allocated())

    def keeping_peak(reset: Callable[[int], None]) -> Callable[[int], None]:
        def report_and_reset(device: int) -> None:
            report_peak()
            reset(device)

        return report_and_reset

    def note_refusal(device: int, asked_bytes: int, *card_bytes: int) -> None:
        nonlocal wanted_bytes
        wanted_bytes = torch.cuda.memory_allocated() + asked_bytes

    def watch_refusals() -> None:
        if torch.cuda.get_allocator_backend() == "native":
            torch._C._cuda_attach_out_of_memory_observer(note_refusal)

    # A script that catches the error, as in a search for the batch size, has fitted.
    def report_at_exit() -> None:
        report_peak()
        for cause in endings.causes(getattr(sys, "last_value", None)):
            if isinstance(cause, torch.OutOfMemoryError):
                host.report("wanted_bytes", wanted_bytes or torch.cuda.memory_allocated() + _requested_bytes(cause))

    for name in ("_cuda_resetPeakMemoryStats", "_accelerator_resetPeakStats"):
        setattr(torch._C, name, keeping_peak(getattr(torch._C, name)))
    torch.cuda._lazy_call(watch_refusals)
    atexit.register(report_at_exit)
