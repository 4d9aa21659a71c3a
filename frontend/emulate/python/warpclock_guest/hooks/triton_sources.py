"""Sees to it that a report shows a Triton kernel's source only as it was compiled."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .. import host

AFTER = "triton.runtime.jit"


# Only the first version of a file is reported: if a second one is read, no text is right for the kernels of both.
@functools.cache
def _report_version(path: str) -> None:
    with contextlib.suppress(OSError):  # a notebook's cell is no file
        status = os.stat(path)
        host.report("source", f"{status.st_dev} {status.st_ino} {status.st_size} {status.st_mtime_ns}")


def install(jit: ModuleType) -> None:
    read_function = jit.JITCallable.__init__
    key_of_text = jit.JITCallable.cache_key.fget

    # Triton reads a function's text when it is decorated. A file that changes later gets no hash in the trace.
    def note_and_read_function(self: Any, fn: Callable[..., object]) -> None:  # noqa: ANN401
        read_function(self, fn)
        _report_version(fn.__code__.co_filename)

    # Triton's own key lacks the file. A copy of a script would get the kernel that names the original's lines.
    def key_with_file(self: Any) -> str:  # noqa: ANN401
        return hashlib.sha256(key_of_text(self).encode() + os.fsencode(self.fn.__code__.co_filename)).hexdigest()

    jit.JITCallable.__init__ = note_and_read_function
    jit.JITCallable.cache_key = property(key_with_file)
