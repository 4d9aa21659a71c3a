"""Times a trace on several GPUs through libwarpclock: python3 compare_gpus.py T.wct t4 a100 h100

The library must be where the loader looks, or in LD_LIBRARY_PATH.
"""

import ctypes
import os
import sys
from ctypes import c_char_p, c_double, c_size_t, c_void_p

library = ctypes.CDLL("libwarpclock.so.0")
for name, result_type, argument_types in [
    ("wc_trace_open", c_void_p, [c_char_p, c_char_p]),
    ("wc_trace_close", None, [c_void_p]),
    ("wc_gpu_load", c_void_p, [c_char_p, c_char_p]),
    ("wc_gpu_free", None, [c_void_p]),
    ("wc_simulate", c_void_p, [c_void_p, c_void_p, c_void_p, c_char_p]),
    ("wc_result_time_us", c_double, [c_void_p]),
    ("wc_kernel_limiter", c_char_p, [c_void_p, c_size_t]),
    ("wc_result_free", None, [c_void_p]),
]:
    function = getattr(library, name)
    function.restype, function.argtypes = result_type, argument_types
error = ctypes.create_string_buffer(2048)


def checked(handle: int | None) -> int:
    if handle is None:
        sys.exit(error.value.decode(errors="replace"))
    return handle


def main(trace_path: str, *gpu_names: str) -> None:
    trace = checked(library.wc_trace_open(os.fsencode(trace_path), error))
    for gpu_name in gpu_names:
        gpu = checked(library.wc_gpu_load(os.fsencode(gpu_name), error))
        result = checked(library.wc_simulate(trace, gpu, None, error))
        limiter = (library.wc_kernel_limiter(result, 0) or b"unknown").decode()
        print(f"{gpu_name}: {library.wc_result_time_us(result):.3f} us; the first kernel's limiter is {limiter}")
        library.wc_result_free(result)
        library.wc_gpu_free(gpu)
    library.wc_trace_close(trace)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
