"""Turns the GPU profiles of record.py into two tables: each step's kernel time, and each operator's.

Only the steps that the model may be fitted on give operators.
"""

import argparse
import csv
import gzip
import json
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

FITTED_STEPS = (
    "gpt_training_bf16",
    "resnet50_training_fp32",
    "encoder_training_fp32",
    "resnet18_training_autocast_nhwc",
    "llama_inference_bf16",
    "mobilenet_v2_training_fp32",
    "plain_gpt_training_autocast",
    "resnet50_inference_bf16_nhwc",
)


def kernel_time_us(profile: Path) -> float:
    with gzip.open(profile) as file:
        events = json.load(file)["traceEvents"]
    return float(sum(event["dur"] for event in events if event.get("cat") in ("kernel", "gpu_memset", "gpu_memcpy")))


def add_operators(warpclock: str, profile: Path, gpu: str, times: dict[str, list[float]]) -> None:
    """A call that became several operators has only one measured time, and is left out."""
    output = subprocess.run([warpclock, "model", profile, "--arch", gpu, "--json"], check=True, capture_output=True)
    kernels = json.loads(output.stdout)["results"][0]["kernels"]
    for kernel, following in zip(kernels, [*kernels[1:], None], strict=True):
        if "measured_us" in kernel and (following is None or "measured_us" in following):
            times[kernel["operator"]["text"]].append(kernel["measured_us"])


def write_table(path: Path, rows: list[dict[str, str]]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list({key: None for row in rows for key in row}), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpclock")
    parser.add_argument("gpu")
    parser.add_argument("profiles", type=Path)
    options = parser.parse_args()
    times: dict[str, list[float]] = defaultdict(list)
    steps, operators = [], []
    for profile in sorted(options.profiles.glob("*.json.gz")):
        name = profile.name.removesuffix(".json.gz")
        fitted = name in FITTED_STEPS
        total = f"{kernel_time_us(profile):.1f}"
        steps.append({"step": name, "gpu": options.gpu, "fitted": str(int(fitted)), "time_us": total})
        if fitted:
            add_operators(options.warpclock, profile, options.gpu, times)
    for text, values in sorted(times.items()):
        op, *settings = text.split()
        row = {"source": "steps", "gpu": options.gpu, "op": op}
        row["time_us"] = f"{statistics.median(values):.2f}"
        operators.append(row | dict(setting.split("=") for setting in settings))
    write_table(Path(__file__).parent / "data" / "steps" / "times.csv", steps)
    write_table(Path(__file__).parent / "data" / f"{options.gpu}.csv", operators)


if __name__ == "__main__":
    main()
