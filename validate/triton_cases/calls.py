"""Turns a case into its inputs and its launch. Inputs are drawn on PyTorch's default device, and then moved."""

from functools import partial
from typing import Any

import torch
import triton
from triton.tools.tensor_descriptor import TensorDescriptor

from sampling.timing import Work
from triton_cases import passes, products

TYPES = {
    "fp16": torch.float16,
    "bf16": torch.bfloat16,
    "fp32": torch.float32,
    "tf32": torch.float32,
    "e4m3": torch.float8_e4m3fn,
    "e5m2": torch.float8_e5m2,
    "int8": torch.int8,
}
Settings = dict[str, Any]
Call = tuple[Work, torch.Tensor]  # with the tensor that it writes


def random(dtype: torch.dtype, *shape: int) -> torch.Tensor:
    """From integers, which every host draws alike."""
    numbers = torch.randint(-1024, 1024, shape, dtype=torch.int16)
    return (numbers // 8 if dtype == torch.int8 else numbers / 512).to(dtype).cuda()


def zeros(dtype: torch.dtype, *shape: int) -> torch.Tensor:
    return torch.zeros(shape, dtype=dtype).cuda()


def launch(kernel: Any, grid: tuple[int, ...], settings: Settings, *tensors: object) -> Work:  # noqa: ANN401
    """The kernel's other arguments are the settings of the same names."""
    named = {name: settings[name] for name in kernel.arg_names[len(tensors) :]}
    return partial(kernel[grid], *tensors, **named, num_warps=settings["warps"], num_stages=settings.get("stages", 3))


def factors(case: Settings) -> tuple[torch.Tensor, torch.Tensor, int]:
    """A, B and the number of tiles."""
    dtype, m, n, k = TYPES[case["dtype"]], case["m"], case["n"], case["k"]
    b = random(dtype, *((n, k) if case["transposed_b"] else (k, n)))
    return random(dtype, m, k), b, triton.cdiv(m, case["tile_m"]) * triton.cdiv(n, case["tile_n"])


def product(case: Settings) -> Call:
    a, b, tiles = factors(case)
    sum_type = torch.int32 if a.dtype == torch.int8 else torch.float32
    is_narrow = a.is_floating_point() and a.element_size() < 4 and case["epilogue"] != "split"
    out = zeros(torch.float16 if is_narrow else sum_type, case["m"], case["n"])
    settings = case | {"precision": "ieee" if case["dtype"] == "fp32" else "tf32"}
    return launch(products.product, (tiles, case["splits"]), settings, a, b, random(torch.float32, case["n"]), out), out


def tma_product(case: Settings) -> Call:
    a, b, tiles = factors(case)
    out = zeros(torch.float16, case["m"], case["n"])
    m, n, k = case["tile_m"], case["tile_n"], case["tile_k"]
    boxes = ([m, k], [n, k] if case["transposed_b"] else [k, n], [m, n])
    tensors = [
        TensorDescriptor.from_tensor(tensor, box) if case["maps"] == "host" else tensor
        for tensor, box in zip((a, b, out), boxes, strict=True)
    ]
    blocks = min(tiles, torch.cuda.get_device_properties().multi_processor_count) if case["persistent"] else tiles
    return launch(products.tma_product, (blocks,), case, *tensors), out


def attention(case: Settings) -> Call:
    shape = (TYPES[case["dtype"]], case["heads"], case["tokens"], case["width"])
    q, k, v, out = random(*shape), random(*shape), random(*shape), zeros(*shape)
    return launch(products.attention, (case["tokens"] // case["tile_m"], case["heads"]), case, q, k, v, out), out


def matrix_pass(case: Settings) -> Call:
    name, dtype, rows, width = case["kernel"], TYPES[case["dtype"]], case["rows"], case["width"]
    x, out = random(torch.int8 if name == "quantized_gemv" else dtype, rows, width), zeros(dtype, rows, width)
    grid: tuple[int, ...] = (triton.cdiv(rows, case.get("tile_m", 1)),)
    if name == "transpose":
        grid += (triton.cdiv(width, case["tile_n"]),)
    if name == "gelu_dropout":
        grid = (triton.cdiv(rows * width, case["tile_m"] * case["tile_n"]),)
    settings = case | {"span": triton.next_power_of_2(width)}
    return launch(getattr(passes, name), grid, settings, x, random(torch.float32, 33, width), out), out


def call_of(case: Settings) -> Call:
    # A kernel that builds tensor maps asks for memory to keep them in.
    triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda"))
    calls = {"product": product, "tma_product": tma_product, "attention": attention}
    return calls.get(case["kernel"], matrix_pass)(case)
