"""Runs one case's step between the profiler's start and stop, for `warpclock`, and prints the peak of memory."""

import sys

import torch

from models.cases import case_of
from models.steps import step_of, warm_up

if __name__ == "__main__":
    step = step_of(case_of(int(sys.argv[1])))
    warm_up(step)
    with torch.cuda.profiler.profile():
        step()
    print("peak_bytes", torch.cuda.max_memory_allocated())
