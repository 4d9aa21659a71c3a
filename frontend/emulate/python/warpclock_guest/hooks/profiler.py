"""torch.profiler on the virtual GPU.

It needs NVIDIA's CUPTI, which needs a real driver, and its CPU times would be the emulator's. So it records nothing,
and marks the region for `--profile-from-start off` instead. emit_nvtx works as it does on a GPU.
"""

import json
from types import ModuleType
from typing import TYPE_CHECKING

from .. import host

if TYPE_CHECKING:
    from torch.autograd.profiler import emit_nvtx

AFTER = "torch"


class _EmptyResult:
    """What torch.autograd.profiler reads of a finished profile."""

    def events(self) -> list[object]:
        return []

    experimental_event_tree = events

    def trace_start_ns(self) -> int:
        return 0

    def save(self, path: str) -> None:
        with open(path, "w", encoding="utf-8") as file:
            json.dump({"traceEvents": []}, file)


def install(torch: ModuleType) -> None:
    from .. import operator_marks

    profiler = torch.autograd.profiler
    enable, disable = profiler._enable_profiler, profiler._disable_profiler
    enter_nvtx, exit_nvtx = profiler.emit_nvtx.__enter__, profiler.emit_nvtx.__exit__

    def start_region(*arguments: object) -> None:
        host.note("torch.profiler records nothing on a virtual GPU; warpclock's report has the kernels")
        host.runtime().cudaProfilerStart()

    def stop_region() -> _EmptyResult:
        host.runtime().cudaProfilerStop()
        return _EmptyResult()

    def use(start: object, stop: object) -> None:
        profiler._enable_profiler, profiler._disable_profiler = start, stop

    # A thread has room for one profiler, so the marks make way.
    def start_nvtx(self: "emit_nvtx") -> object:
        if self.enabled:
            operator_marks.stop()
            use(enable, disable)
        return enter_nvtx(self)

    def stop_nvtx(self: "emit_nvtx", *exception: object) -> object:
        result = exit_nvtx(self, *exception)
        if self.enabled:
            use(start_region, stop_region)
            operator_marks.start()
        return result

    use(start_region, stop_region)
    profiler._prepare_profiler = profiler._toggle_collection_dynamic = lambda *arguments, **options: None
    torch.autograd._add_metadata_json = lambda key, value: None
    profiler.emit_nvtx.__enter__, profiler.emit_nvtx.__exit__ = start_nvtx, stop_nvtx
