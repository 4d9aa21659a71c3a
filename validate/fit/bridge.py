"""The model, its constants and the measured operators, from the library that bridge.c becomes."""

import ctypes
import itertools
import weakref
from collections.abc import Callable, Iterable
from ctypes import c_bool, c_char_p, c_double, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np

Array: TypeAlias = np.ndarray
Row = TypeVar("Row", bound=ctypes.Structure)


class Constant(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("shipped", c_double), ("guess", c_double), ("most", c_double), ("kinds", c_uint)]


class Sample(ctypes.Structure):
    _fields_ = [
        ("gpu", c_char_p),
        ("measured_us", c_double),
        ("group_end", c_size_t),
        ("kind", c_uint),
        ("is_judged_gemm", c_bool),
        ("is_from_step", c_bool),
    ]


def read_rows(row_type: type[Row], fill: Callable[..., bool], *arguments: c_void_p) -> list[Row]:
    rows: list[Row] = []
    while fill(*arguments, c_size_t(len(rows)), ctypes.byref(row := row_type())):
        rows.append(row)
    return rows


class Model:
    """Values of the constants are arrays in the order of `constants`. Samples are named by their index."""

    def __init__(self, library_path: Path, folders: Iterable[Path]) -> None:
        library = self._library = ctypes.CDLL(str(library_path.resolve()))
        library.bridge_create.restype = c_void_p
        library.bridge_load.restype = c_char_p
        library.bridge_constant.restype = library.bridge_sample.restype = c_bool
        self._handle = c_void_p(library.bridge_create())
        if not self._handle:
            raise MemoryError
        weakref.finalize(self, library.bridge_free, self._handle)
        for folder in folders:
            if message := library.bridge_load(self._handle, bytes(folder)):
                raise ValueError(message.decode(errors="replace"))
        self.constants = read_rows(Constant, library.bridge_constant)
        self.samples = read_rows(Sample, library.bridge_sample, self._handle)
        self.names = [constant.name.decode() for constant in self.constants]
        self.shipped = np.array([constant.shipped for constant in self.constants])
        self.gpus = np.array([sample.gpu.decode() for sample in self.samples])
        self.measured_us = np.array([sample.measured_us for sample in self.samples])

    def groups(self) -> list[Array]:
        """The samples that share an operator, card, source and type."""
        ends = sorted({sample.group_end for sample in self.samples})
        return [np.arange(first, end) for first, end in itertools.pairwise([0, *ends])]

    def ratios(self, values: Array, samples: Array) -> Array:
        """Predicted over measured times."""
        indices, trial = np.ascontiguousarray(samples, np.uintp), np.ascontiguousarray(values, np.float64)
        times_us = np.empty(len(indices))
        self._library.bridge_predict(
            self._handle, trial.ctypes, indices.ctypes, c_size_t(len(indices)), times_us.ctypes
        )
        return times_us / self.measured_us[samples]
