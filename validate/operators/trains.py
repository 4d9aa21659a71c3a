"""Times long trains of calls from an idle GPU, to see when and how far its power limit slows them."""

import argparse
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import torch

from sampling.tables import write_csv
from sampling.timing import Record, Recorder, Row, Work

REST_S = 1.5
TRAIN_S = 1.5
FIRST_SPAN_MS = 2.0
SPAN_GROWTH = 1.3


def product(size: int, dtype: torch.dtype) -> Work:
    a, b, c = (torch.randn(size, size, dtype=dtype) for _ in range(3))
    return lambda: torch.mm(a, b.T, out=c)


def addition(elements: int) -> Work:
    a, b, c = (torch.randn(elements, dtype=torch.bfloat16) for _ in range(3))
    return lambda: torch.add(a, b, out=c)


def attention(length: int) -> Work:
    q, k, v = (torch.randn(4, 32, length, 128, dtype=torch.bfloat16) for _ in range(3))
    return lambda: torch.nn.functional.scaled_dot_product_attention(q, k, v)


def trains() -> Iterator[tuple[str, list[Work]]]:
    """Each train repeats its calls in turn."""
    for size in (2048, 4096, 8192):
        yield f"gemm_bf16_{size}", [product(size, torch.bfloat16)]
    yield "gemm_fp16_4096", [product(4096, torch.float16)]
    yield "gemm_fp32_2048", [product(2048, torch.float32)]
    yield "gemm_fp64_2048", [product(2048, torch.float64)]
    yield "attention_bf16_2048", [attention(2048)]
    yield "add_bf16_128m", [addition(1 << 27)]
    for millions in (16, 64, 256):
        yield f"gemm_bf16_4096_and_add_{millions}m", [product(4096, torch.bfloat16), addition(millions << 20)]


def run_train(calls: list[Work], recorder: Recorder) -> list[Record]:
    for call in calls:
        call()
    torch.cuda.synchronize()
    time.sleep(REST_S)
    recorder.take()
    end = time.perf_counter() + TRAIN_S
    while time.perf_counter() < end:
        for call in calls:
            call()
    torch.cuda.synchronize()
    return recorder.take()


def spans(name: str, records: list[Record]) -> Iterator[Row]:
    """Each kernel's mean time, in spans that grow with the time since the train began."""
    kernels = list(dict.fromkeys(record.launch for record in records))
    begin_ms, end_ms = 0.0, FIRST_SPAN_MS
    while end_ms < 1e3 * TRAIN_S:
        inside = [each for each in records if begin_ms <= (each.start_ns - records[0].start_ns) / 1e6 < end_ms]
        for index, kernel in enumerate(kernels):
            if times_us := [each.duration_ns / 1e3 for each in inside if each.launch == kernel]:
                span: Row = {"train": name, "kernel": index, "until_ms": round(end_ms, 1), "calls": len(times_us)}
                yield {**span, "time_us": round(statistics.mean(times_us), 2)}
        begin_ms, end_ms = end_ms, max(end_ms + FIRST_SPAN_MS, end_ms * SPAN_GROWTH)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--recorder", type=Path, required=True, help="the library built from sampling/activity.c")
    options = parser.parse_args()
    recorder = Recorder(options.recorder)
    torch.set_default_device("cuda")
    write_csv(options.output, [row for name, calls in trains() for row in spans(name, run_train(calls, recorder))])


if __name__ == "__main__":
    main()
