"""What a library case is written with: the registry, and random inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch

Launches = Callable[[], object]
SetUp = Callable[..., Launches]

BF16, FP16, FP32 = torch.bfloat16, torch.float16, torch.float32


@dataclass(frozen=True)
class Case:
    name: str
    set_up: Callable[[], Launches]
    caches: tuple[str, ...]


CASES: list[Case] = []


def add(name: str, set_up: SetUp, *arguments: object, cold: bool = False) -> None:
    """`set_up(*arguments)` makes the inputs and returns the work to time. `cold` adds a run on cold caches."""
    CASES.append(Case(name, partial(set_up, *arguments), ("warm", "cold") if cold else ("warm",)))


def random(*shape: int, dtype: torch.dtype = BF16) -> torch.Tensor:
    return torch.randn(*shape).to(dtype)


def on_random(work: Callable[..., object], dtype: torch.dtype, *shapes: tuple[int, ...]) -> Launches:
    """`work` applied to one random tensor of each shape."""
    return partial(work, *(random(*shape, dtype=dtype) for shape in shapes))


def gradients_of(work: Callable[..., torch.Tensor], *inputs: torch.Tensor) -> Launches:
    """The backward pass alone."""
    output = work(*(tensor.requires_grad_() for tensor in inputs))
    return partial(torch.autograd.grad, output, inputs, torch.randn_like(output), retain_graph=True)
