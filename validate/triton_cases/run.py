"""Runs each seed's kernel once, in an NVTX range that names the seed, and prints what it computed as CSV."""

import argparse
import csv
import sys
import zlib

import torch

from triton_cases.calls import call_of
from triton_cases.cases import case_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="+")
    results = csv.writer(sys.stdout, lineterminator="\n")
    results.writerow(["seed", "checksum", "magnitude"])
    for seed in parser.parse_args().seeds:
        torch.manual_seed(seed)
        work, out = call_of(case_of(seed))
        with torch.cuda.nvtx.range(str(seed)):
            work()
        result = out.cpu()
        checksum = zlib.crc32(result.view(torch.uint8).numpy().tobytes())
        results.writerow([seed, f"{checksum:08x}", f"{result.double().abs().sum():.9g}"])


if __name__ == "__main__":
    main()
