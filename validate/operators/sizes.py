"""Draws that several families of operators share, and the bounds on a case's size."""

from typing import Any

from sampling.draws import Draws

Operator = dict[str, Any]

TYPE_BYTES = {"fp64": 8, "fp32": 4, "tf32": 4, "fp16": 2, "bf16": 2, "fp8": 1, "int8": 1}
# Round rates of a large GPU. They only keep cases to a useful size, and changing them changes the cases.
FLOPS_PER_US = {"fp64": 4e7, "fp32": 4e7, "tf32": 3e8, "fp16": 6e8, "bf16": 6e8, "fp8": 1e9, "int8": 6e8}
BYTES_PER_US = 3e6
MOST_BYTES = 1 << 30
MOST_US = 1000
SMALL_US = 3


def is_wanted(draws: Draws, dtype: str, elements: float, flops: float = 0) -> bool:
    """Refuses cases that are too large, and most of those that would be all launch overhead."""
    size_bytes = elements * TYPE_BYTES[dtype]
    least_us = max(flops / FLOPS_PER_US[dtype], size_bytes / BYTES_PER_US)
    return size_bytes <= MOST_BYTES and least_us <= MOST_US and (least_us >= SMALL_US or draws.chance(0.12))


def product_type(draws: Draws) -> str:
    return draws.weighted({"bf16": 8, "fp16": 4, "tf32": 3, "fp32": 4, "fp64": 1})


def storage_type(draws: Draws) -> str:
    return draws.weighted({"bf16": 7, "fp16": 4, "fp32": 8, "fp64": 1})


def any_size(draws: Draws, least: int, most: int) -> int:
    """A power of two, a multiple of 64 or of 8, or any number."""
    multiple = draws.weighted({0: 2, 64: 2, 8: 3, 1: 4})
    return draws.size(least, most, multiple) if multiple else draws.power_of_two(least, most)


def sequence_length(draws: Draws) -> int:
    return draws.power_of_two(64, 8192) if draws.chance(0.5) else draws.size(16, 4096)


def batch_size(draws: Draws, most: int) -> int:
    return draws.power_of_two(1, most) if draws.chance(0.7) else draws.size(1, most)
