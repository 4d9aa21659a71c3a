"""Launches compiled cases through the CUDA driver."""

import ctypes
import random
from array import array
from collections.abc import Callable
from ctypes import byref, c_float, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

from generated.cubins import batch_program, can_end, code_digest, cubin_path, machine_code
from generated.source import BUFFERS, SCALARS, KernelLaunch
from sampling.timing import OTHER_DATA_BYTES, Row, Work

BUFFER_BYTES = 256 << 20
PATTERN_BYTES = 1 << 20
MAX_DYNAMIC_SHARED_BYTES = 8  # the driver's number for that attribute of a function


class DriverDevice:
    """All cases use the same three buffers, which start with random floats."""

    case_limit_s = 3

    def __init__(self, cubins: Path) -> None:
        self.cubins = cubins
        self.modules: dict[Path, tuple[c_void_p, dict[str, bytes]]] = {}
        self.driver = ctypes.CDLL("libcuda.so.1")
        context = c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.buffers = [self.allocate(BUFFER_BYTES) for _ in range(BUFFERS)]
        fraction = random.Random(0).random
        pattern = array("f", (fraction() for _ in range(PATTERN_BYTES // 4))).tobytes() * (
            BUFFER_BYTES // PATTERN_BYTES
        )
        for buffer in self.buffers:
            self.call("cuMemcpyHtoD_v2", buffer, pattern, c_size_t(BUFFER_BYTES))
        other_data = self.allocate(OTHER_DATA_BYTES)
        self.call("cuMemsetD8_v2", other_data, 0, c_size_t(OTHER_DATA_BYTES))
        reader = KernelLaunch("read_other_data", OTHER_DATA_BYTES // 16 // 256, 256, 0)
        self.read_other_data = self.launcher(self.load(min(cubins.glob("*.cubin")))[0], reader, [other_data])

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.driver, function)(*arguments):
            name = ctypes.c_char_p()
            self.driver.cuGetErrorName(status, byref(name))
            raise RuntimeError(f"{function}: {(name.value or b'unknown error').decode()}")

    def allocate(self, size_bytes: int) -> c_uint64:
        address = c_uint64()
        self.call("cuMemAlloc_v2", byref(address), c_size_t(size_bytes))
        return address

    def load(self, path: Path) -> tuple[c_void_p, dict[str, bytes]]:
        if not path.exists():
            raise RuntimeError("its batch did not compile: " + path.with_suffix(".errors").read_text())
        if path not in self.modules:
            module, cubin = c_void_p(), path.read_bytes()
            self.call("cuModuleLoadData", byref(module), cubin)
            self.modules[path] = module, machine_code(cubin)
        return self.modules[path]

    def launcher(self, module: c_void_p, launch: KernelLaunch, arguments: list) -> Callable[[], None]:
        function = c_void_p()
        self.call("cuModuleGetFunction", byref(function), module, launch.name.encode())
        self.call("cuFuncSetAttribute", function, MAX_DYNAMIC_SHARED_BYTES, launch.shared_bytes)

        def start() -> None:
            pointers = (c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
            shape = (launch.grid, 1, 1, launch.block, 1, 1, launch.shared_bytes)
            self.call("cuLaunchKernel", function, *shape, None, pointers, None)

        return start

    def prepare(self, seed: int) -> tuple[Work, Row]:
        program = batch_program(seed)
        if max(program.allocated_bytes) > BUFFER_BYTES:
            raise RuntimeError(f"it needs a buffer of over {BUFFER_BYTES} bytes")
        module, code = self.load(cubin_path(self.cubins, seed))
        if not all(can_end(code[launch.name]) for launch in program.launches):
            raise RuntimeError("nvcc made an endless loop of it")
        arguments = [*self.buffers, c_uint(SCALARS[0]), c_float(SCALARS[1]), c_float(SCALARS[2])]
        starts = [self.launcher(module, launch, arguments) for launch in program.launches]
        return lambda: [start() for start in starts], {"code": code_digest(code, program)}

    def is_full(self) -> bool:
        return False

    def synchronize(self) -> None:
        self.call("cuCtxSynchronize")

    def fill_l2_with_other_data(self) -> None:
        self.read_other_data()
        self.synchronize()
