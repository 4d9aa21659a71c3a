"""Makes PyTorch name each operator to frontend/host/marks.c.

This is the NVTX mode of PyTorch's profiler. It only watches, so the same kernels run. It covers the thread that starts
it and autograd's threads.
"""

from torch._C._autograd import _disable_profiler, _enable_profiler, _profiler_enabled
from torch._C._profiler import ProfilerConfig, ProfilerState, _ExperimentalConfig

from . import host


def start() -> None:
    no_details = [False] * 5  # shapes, memory, stacks, FLOPs and TorchScript's modules
    _enable_profiler(ProfilerConfig(ProfilerState.NVTX, *no_details, _ExperimentalConfig()), set())
    host.runtime().warpclock_mark_operators(True)


def stop() -> None:
    host.runtime().warpclock_mark_operators(False)
    if _profiler_enabled():
        _disable_profiler()
