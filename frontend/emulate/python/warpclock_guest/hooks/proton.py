"""Proton, Triton's profiler, on the virtual GPU.

Like torch.profiler it needs CUPTI, so it records nothing, and marks the region for `--profile-from-start off`. Its
scopes become NVTX ranges, by which warpclock's report sums the kernels.
"""

import json
from types import ModuleType

from .. import host

AFTER = "triton.profiler"
_NOTE = "Proton records nothing on a virtual GPU; warpclock's report has the kernels"
_IGNORED_CALLS = ("add_metrics", "enter_op", "exit_op", "enter_state", "exit_state", "set_metric_kernels")
_METRICS = ("time (ns)", "count", "bytes", "flops", "flops8", "flops16", "flops32", "flops64")


def _write_empty_profile(name: str) -> None:
    """Proton's viewer wants a frame that has each metric."""
    root = {"frame": {"name": _NOTE, "type": "function"}, "metrics": dict.fromkeys(_METRICS, 0), "children": []}
    with open(f"{name}.hatchet", "w", encoding="utf-8") as file:
        json.dump([root, {}], file)


def install(profiler: ModuleType) -> None:
    from torch.cuda import nvtx
    from triton._C.libproton import proton

    names: list[str] = []

    def activate(*session: object) -> None:
        host.runtime().cudaProfilerStart()

    def deactivate(*session: object) -> None:
        host.runtime().cudaProfilerStop()

    def start(name: str, *options: object) -> int:
        host.note(_NOTE)
        names.append(name)
        activate()
        return len(names) - 1

    def finalize(*session_and_format: object) -> None:
        deactivate()
        for name in names:
            _write_empty_profile(name)

    proton.start = start
    proton.activate = proton.activate_all = activate
    proton.deactivate = proton.deactivate_all = deactivate
    proton.finalize = proton.finalize_all = finalize
    proton.enter_scope = lambda number, name: nvtx.range_push(name)
    proton.exit_scope = lambda number, name: nvtx.range_pop()
    for name in _IGNORED_CALLS:
        setattr(proton, name, lambda *arguments, **options: None)
