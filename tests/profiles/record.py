"""Records the small GPU profiles that tests/e2e/profiles.sh reads: each links kernels to the host in another way.

Usage: record.py FOLDER [CASE...]. Those in h200/ are from an H200 with PyTorch 2.11.
"""

import gzip
import json
import os
import sys
from pathlib import Path

import torch
import triton
import triton.language as tl
from torch.profiler import ProfilerActivity, profile, schedule


@triton.jit
def double(x, block: tl.constexpr):
    at = x + tl.program_id(0) * block + tl.arange(0, block)
    tl.store(at, 2 * tl.load(at))


def layer():
    x, weights = (torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16) for _ in range(2))
    return lambda: torch.softmax(torch.nn.functional.gelu(x @ weights) * 2 + x, -1)


def graph():
    step, replayed = layer(), torch.cuda.CUDAGraph()
    step()
    with torch.cuda.graph(replayed):
        step()
    return replayed.replay


def bare_triton():
    x = torch.randn(1 << 26, device="cuda")
    return lambda: (double[(x.numel() // 1024,)](x, 1024), x.sum())


def collective():
    os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT="29517", NCCL_SOCKET_IFNAME="lo")
    torch.distributed.init_process_group("nccl", rank=0, world_size=1)
    x, y = torch.randn(1 << 24, device="cuda"), torch.empty(1 << 24, device="cuda")

    def step():
        torch.distributed.all_reduce(x, torch.distributed.ReduceOp.AVG)
        torch.distributed.all_gather_into_tensor(y, x)
        y.sum()

    return step


def host_work():
    x = torch.randn(2048, 2048)
    return lambda: (x / 3).cuda().relu().cpu().sum()


def products():
    x = torch.randn(4096, 4096, device="cuda")
    image, filters = torch.randn(32, 64, 56, 56, device="cuda"), torch.randn(64, 64, 3, 3, device="cuda")

    def step():
        for allows_tf32 in (False, True):
            torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = allows_tf32
            x @ x
            torch.conv2d(image, filters, padding=1)

    return step


def two_streams():
    x, side = torch.randn(1 << 26, device="cuda"), torch.cuda.Stream()

    def step():
        with torch.cuda.stream(side):
            torch.cuda._sleep(1_000_000)
        x.sin()

    return step


CASES = {
    "eager": (layer, {}),
    "graph": (graph, {}),
    "bare_triton": (bare_triton, {}),
    "compiled": (lambda: torch.compile(layer()), {}),
    "compiled_graph": (lambda: torch.compile(layer(), mode="reduce-overhead"), {}),
    "host_work": (host_work, {}),
    "products": (products, {}),
    "two_streams": (two_streams, {}),
    "three_steps": (layer, {"schedule": schedule(wait=0, warmup=1, active=3, repeat=1)}),
    "no_shapes": (layer, {"record_shapes": False}),
    "kernels_only": (layer, {"activities": [ProfilerActivity.CUDA]}),
    "memory": (layer, {"profile_memory": True}),
    "collective": (collective, {}),
}


def drop_paths(path):
    def without_paths(fields):
        return {key: value for key, value in fields.items() if key not in ("traceName", "kernel_file")}

    events = json.loads(gzip.decompress(path.read_bytes()), object_hook=without_paths)
    path.write_bytes(gzip.compress(json.dumps(events).encode(), mtime=0))


if __name__ == "__main__":
    for name in sys.argv[2:] or CASES:
        make, options = CASES[name]
        step = make()
        for _ in range(4):
            step()
        torch.cuda.synchronize()
        with profile(**{"record_shapes": True} | options) as recorded:
            for _ in range(4 if "schedule" in options else 1):
                step()
                torch.cuda.synchronize()
                recorded.step()
        path = Path(sys.argv[1]) / f"{name}.json.gz"
        recorded.export_chrome_trace(str(path))
        drop_paths(path)
