"""Reports the most memory that tensors held at once, and what was wanted if the script ends for lack of it."""

import atexit
import sys
from collections.abc import Callable
from types import ModuleType

from .. import endings, host

AFTER = "torch"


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

    # A script that catches the error, as in a search for the batch size, has fitted.
    def report_at_exit() -> None:
        report_peak()
        causes = endings.causes(getattr(sys, "last_value", None))
        if wanted_bytes and any(isinstance(cause, torch.OutOfMemoryError) for cause in causes):
            host.report("wanted_bytes", wanted_bytes)

    for name in ("_cuda_resetPeakMemoryStats", "_accelerator_resetPeakStats"):
        setattr(torch._C, name, keeping_peak(getattr(torch._C, name)))
    torch.cuda._lazy_call(lambda: torch._C._cuda_attach_out_of_memory_observer(note_refusal))
    atexit.register(report_at_exit)
