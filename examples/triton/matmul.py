"""A matrix product in Triton, whose autotuner tries five tilings on the card at hand."""

import argparse

import torch
import triton
import triton.language as tl

# Rows and columns of a block's tile, the depth of a step, warps, and steps that are loaded ahead.
TILINGS = [(32, 32, 32, 2, 2), (64, 64, 64, 4, 4), (128, 128, 32, 4, 3), (128, 128, 64, 8, 4), (128, 256, 64, 8, 4)]
CONFIGS = [
    triton.Config({"ROWS": rows, "COLUMNS": columns, "DEPTH": depth}, num_warps=warps, num_stages=stages)
    for rows, columns, depth, warps, stages in TILINGS
]


@triton.autotune(CONFIGS, key=["size"])
@triton.jit
def multiply(
    a: tl.tensor,
    b: tl.tensor,
    product: tl.tensor,
    size: int,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
    DEPTH: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    columns = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    steps = tl.arange(0, DEPTH)
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for start in range(0, size, DEPTH):
        left = tl.load(a + rows * size + (start + steps)[None, :])
        right = tl.load(b + (start + steps)[:, None] * size + columns)
        total = tl.dot(left, right, total)
    tl.store(product + rows * size + columns, total.to(tl.float16))


def describe(config: triton.Config) -> str:
    return "{ROWS}x{COLUMNS}x{DEPTH}".format(**config.kwargs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1024, help="rows and columns of each matrix; a multiple of 256")
    size = parser.parse_args().size
    if size <= 0 or size % 256:
        parser.error("--size must be a multiple of 256")
    a, b = torch.randn(2, size, size).half()
    on_card = a.cuda(), b.cuda(), torch.empty(size, size, dtype=torch.float16, device="cuda")
    launch = multiply[lambda tile: (size // tile["ROWS"], size // tile["COLUMNS"])]

    launch(*on_card, size)  # the first launch tunes
    print(torch.cuda.get_device_name())
    for config, (median_ms, *_) in multiply.configs_timings.items():
        print(f"{describe(config)}: " + (f"{median_ms * 1000:.1f} us" if median_ms < float("inf") else "does not fit"))
    print("chosen:", describe(multiply.best_config))

    torch.cuda.profiler.start()
    launch(*on_card, size)
    torch.cuda.profiler.stop()
    if not torch.allclose(on_card[2].cpu().float(), a.float() @ b.float(), rtol=0.01, atol=0.1):
        raise SystemExit("multiply: WRONG")
    print("multiply: correct")


if __name__ == "__main__":
    main()
