"""Random draws that depend only on a seed, and the split of seeds into two parts."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")
PARTS = ("fit", "report")


def part_of(seed: int) -> str:
    """Every fourth seed only reports: nothing may be tuned on it."""
    return "report" if seed % 4 == 3 else "fit"


class Draws:
    """Everything comes from `random()`, the one method whose sequence Python keeps from version to version."""

    def __init__(self, seed: int) -> None:
        self.fraction = random.Random(seed).random

    def chance(self, probability: float) -> bool:
        return self.fraction() < probability

    def between(self, least: int, most: int) -> int:
        return least + int(self.fraction() * (most - least + 1))

    def one_of(self, choices: Sequence[T]) -> T:
        return choices[self.between(0, len(choices) - 1)]

    def weighted(self, weights: Mapping[T, int]) -> T:
        return self.one_of([choice for choice, weight in weights.items() for _ in range(weight)])

    def size(self, least: float, most: float, multiple: int = 1) -> int:
        """Each doubling from `least` to `most` is equally likely."""
        value = least * math.pow(most / least, self.fraction())
        return max(1, round(value / multiple)) * multiple

    def power_of_two(self, least: int, most: int) -> int:
        return 1 << self.between(least.bit_length() - 1, most.bit_length() - 1)
