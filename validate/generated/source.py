"""From a case's features to its kernels' source, its launches and its allocations."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from generated.features import Feature, kernels_of, to_text
from generated.steps import Body, step_lines

PRELUDE = Path(__file__).with_name("prelude.cuh")
BUFFERS = 3
SCALARS = (0, 0.999, 0.001)  # zero, scale and shift
# Who makes from 1 to `trips` trips, at random.
UNEVEN_KEYS = {"blocks": "block", "warps": "id / 32", "lanes": "id"}


class KernelLaunch(NamedTuple):
    name: str
    grid: int
    block: int
    shared_bytes: int


@dataclass
class Program:
    kernels: str
    launches: list[KernelLaunch]
    allocated_bytes: list[int]


def kernel_source(name: str, body: Body, steps: list[Feature]) -> str:
    kernel = body.kernel
    loop = [line for step in steps for line in (f"// {to_text([step])}", *step_lines(body, step))]
    if kernel["live"]:
        live = body.declare("float", kernel["live"], "__float_as_uint")
        loop += [f"{live}[{i}] = fmaf({live}[{i}], scale, __uint_as_float(v[0]));" for i in range(kernel["live"])]
    trips = f"1 + pick({UNEVEN_KEYS[kernel['uneven']]}, {kernel['trips']})" if "uneven" in kernel else kernel["trips"]
    each_chain = f'_Pragma("unroll") for (int i = 0; i < {kernel["chains"]}; i++)'
    block = f"{kernel['grid'] - 1} - blockIdx.x" if kernel.get("reversed") else "blockIdx.x"
    lines = [
        f"const unsigned thread = threadIdx.x, block = {block}, id = block * {kernel['block']} + thread;",
        "[[maybe_unused]] const double wide_scale = scale;",
        f"unsigned result = 0, v[{kernel['chains']}];",
        f"{each_chain} v[i] = id * (2 * i + 40503) + __float_as_uint(scale);",
        *body.before,
        f"#pragma unroll {kernel['unroll']}",
        f"for (unsigned trip = 0, trips = {trips}; trip < trips; trip++) {{",
        *(f"    {line}" for line in loop),
        "}",
        *body.after,
        f"{each_chain} result ^= v[i];",
        "if (result & zero) *buffer0 = 1;",
    ]
    head = (
        f'// {to_text([kernel])}\nextern "C" __global__ void __maxnreg__({kernel["max_registers"]}) {name}(PARAMETERS)'
    )
    return "\n".join([head, "{", *(f"    {line}" for line in lines), "}\n"])


def program_of(features: list[Feature], prefix: str = "kernel") -> Program:
    buffer_bytes = [feature["bytes"] for feature in features if feature["kind"] == "buffer"]
    rounds = next((feature["rounds"] for feature in features if feature["kind"] == "program"), 1)
    program = Program("", [], [4] * BUFFERS)
    for index, (kernel, steps) in enumerate(kernels_of(features)):
        name, body = f"{prefix}_{index}", Body(kernel, buffer_bytes, program.allocated_bytes)
        program.kernels += kernel_source(name, body, steps)
        shared_bytes = max(body.shared_bytes, kernel.get("shared_bytes", 0))
        program.launches.append(KernelLaunch(name, kernel["grid"], kernel["block"], shared_bytes))
    program.launches *= rounds
    return program


def whole_source(program: Program) -> str:
    """A CUDA program that runs the case once, for `warpclock emulate` or `capture`."""
    lines = [f"char *buffers[{BUFFERS}];"]
    lines += [f"cudaMalloc(&buffers[{i}], {size});" for i, size in enumerate(program.allocated_bytes)]
    arguments = ", ".join([*(f"buffers[{i}]" for i in range(BUFFERS)), *map(str, SCALARS)])
    for name, grid, block, shared_bytes in program.launches:
        lines.append(f"cudaFuncSetAttribute({name}, cudaFuncAttributeMaxDynamicSharedMemorySize, {shared_bytes});")
        lines.append(f"{name}<<<{grid}, {block}, {shared_bytes}>>>({arguments});")
    lines.append("return cudaGetLastError() || cudaDeviceSynchronize();")
    return "\n".join(
        [PRELUDE.read_text(), program.kernels, "int main()", "{", *(f"    {line}" for line in lines), "}\n"]
    )
