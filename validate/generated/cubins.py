"""Compiles cases ahead of timing, many to a cubin, with the flags that `warpclock emulate` uses."""

import argparse
import hashlib
import struct
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from generated.cases import features_of
from generated.source import PRELUDE, Program, program_of

BATCH_SEEDS = 20
OPCODE_MASK, EXIT_OPCODE = 0xFFF, 0x94D
NVCC_FLAGS = ("-gencode=arch=compute_90,code=sm_90", "-lineinfo")


def batch_program(seed: int) -> Program:
    return program_of(features_of(seed), f"seed{seed}")


def cubin_path(folder: Path, seed: int) -> Path:
    return folder / f"{seed - seed % BATCH_SEEDS}.cubin"


def compiled_seeds(folder: Path) -> list[int]:
    """With those of batches that failed, so that their failure is recorded."""
    firsts = {int(path.stem) for path in folder.iterdir() if path.suffix in (".cubin", ".errors")}
    return [first + i for first in sorted(firsts) for i in range(BATCH_SEEDS)]


def machine_code(cubin: bytes) -> dict[str, bytes]:
    """Each kernel's instructions, from the ELF sections named .text.KERNEL."""
    (table,), (entry_bytes, count, names) = struct.unpack_from("<Q", cubin, 40), struct.unpack_from("<3H", cubin, 58)
    sections = [struct.unpack_from("<I20xQQ", cubin, table + i * entry_bytes) for i in range(count)]
    code = {}
    for name_offset, start, size in sections:
        name_start = sections[names][1] + name_offset
        name = cubin[name_start : cubin.index(0, name_start)].decode()
        if name.startswith(".text."):
            code[name.removeprefix(".text.")] = cubin[start : start + size]
    return code


def code_digest(code: dict[str, bytes], program: Program) -> str:
    """Shows whether a case that is compiled again has the instructions that were timed."""
    return hashlib.sha256(b"".join(code[launch.name] for launch in program.launches)).hexdigest()[:8]


def can_end(code: bytes) -> bool:
    """Whether a kernel has an EXIT. nvcc 13.0 drops the exit of a rare unrolled loop, such as seed 1668's."""
    return any(low & OPCODE_MASK == EXIT_OPCODE for low, _ in struct.iter_unpack("<QQ", code))


def compile_batch(folder: Path, first: int, deadline: float) -> None:
    """Leaves a cubin, or a file of nvcc's errors."""
    cubin = cubin_path(folder, first)
    if cubin.exists() or time.monotonic() > deadline:
        return
    source, partial = cubin.with_suffix(".cu"), cubin.with_suffix(".partial")
    kernels = (batch_program(seed).kernels for seed in range(first, first + BATCH_SEEDS))
    source.write_text("\n".join([PRELUDE.read_text(), *kernels]))
    nvcc = subprocess.run(["nvcc", "-w", "-cubin", *NVCC_FLAGS, source, "-o", partial], capture_output=True, text=True)
    if nvcc.returncode:
        cubin.with_suffix(".errors").write_text(nvcc.stderr)
    else:
        partial.replace(cubin)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=8000)
    parser.add_argument("--seconds", type=float, default=float("inf"))
    parser.add_argument("--jobs", type=int, default=8)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + options.seconds
    firsts = range(options.first - options.first % BATCH_SEEDS, options.first + options.count, BATCH_SEEDS)
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(lambda first: compile_batch(options.folder, first, deadline), firsts))


if __name__ == "__main__":
    main()
