"""Profiles whole PyTorch steps, with shapes, on a CPU or a GPU.

`warpclock model` predicts from the CPU's profile; the GPU's holds the kernel times that it is checked against.
"""

import argparse
import re
import sys
import traceback
from pathlib import Path

import torch
from steps import STEPS

GPU_WARM_UP_PASSES = 3


def record(name: str, device: str, folder: Path) -> None:
    torch.manual_seed(0)
    with torch.device(device):
        step = STEPS[name](device)
    # Even a CPU needs one pass, in which optimizers make their state.
    for _ in range(GPU_WARM_UP_PASSES if device == "cuda" else 1):
        step()
    torch.cuda.synchronize() if device == "cuda" else None
    with torch.profiler.profile(record_shapes=True) as profile:
        step()
        torch.cuda.synchronize() if device == "cuda" else None
    profile.export_chrome_trace(str(folder / f"{name}.json.gz"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="record the steps whose name matches")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    status = 0
    for name in filter(re.compile(options.only).search, STEPS):
        try:
            record(name, options.device, options.folder)
            print(name, flush=True)
        except Exception:  # noqa: BLE001 - one step that a device cannot run must not cost the rest
            traceback.print_exc()
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
