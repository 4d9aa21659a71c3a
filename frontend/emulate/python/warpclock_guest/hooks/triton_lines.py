"""Counts the instructions of tl.sum and its like for the line that calls them.

Triton gives such an instruction a line in its own library, and names the callers only in a comment of the PTX:

    .loc 2 263 15  // standard.py:263:15 @[ standard.py:293:36 @[ train.py:11:48 ] ]

The caller's line is put in its place. That changes the table of lines, and no instruction.
"""

import os
import re
from types import ModuleType

AFTER = "triton.backends.nvidia.compiler"

_LIBRARIES = ("/triton/language/", "/torch/_inductor/runtime/")
_FILE = re.compile(r'^\s*\.file\s+(\d+)\s+"(.*)"', re.MULTILINE)
_INLINED_LINE = re.compile(r"^\s*\.loc\s+(\d+) \d+ \d+\s+//.*?(@\[.*)$", re.MULTILINE)
_CALLER = re.compile(r"@\[ (.+?):(\d+)(?::(\d+))? ")


def with_callers_lines(ptx: str) -> str:
    paths = dict(_FILE.findall(ptx))
    own_paths = {number: path for number, path in paths.items() if not any(part in path for part in _LIBRARIES)}

    def move_to_caller(directive: re.Match[str]) -> str:
        for name, line, column in [] if directive[1] in own_paths else _CALLER.findall(directive[2]):
            numbers = [number for number, path in paths.items() if os.path.basename(path) == os.path.basename(name)]
            if len(numbers) == 1 and numbers[0] in own_paths:
                return f"\t.loc\t{numbers[0]} {line} {column or 0}"
        return directive[0]

    return _INLINED_LINE.sub(move_to_caller, ptx)


def install(compiler: ModuleType) -> None:
    make_cubin = compiler.CUDABackend.make_cubin

    def make_cubin_with_callers(self: object, ptx: str, *args: object, **kwargs: object) -> object:
        return make_cubin(self, with_callers_lines(ptx), *args, **kwargs)

    compiler.CUDABackend.make_cubin = make_cubin_with_callers
