"""Times NumPy's BLAS on one thread, and prints a table for `warpclock model`.

It counts the thread's own time, so that other work on the machine matters little.
"""

import os
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402 - the library reads the variable as it loads

SHAPES = [(256, 256, 256), (512, 512, 512), (1024, 1024, 1024), (2048, 512, 768), (64, 2048, 2048), (1500, 1500, 64)]
REPEATS = 5


def time_us(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> float:
    start = time.thread_time()
    np.matmul(a, b, out=c)
    return (time.thread_time() - start) * 1e6


print("op,dtype,layout,m,n,k,time_us")
for name, dtype in (("fp32", np.float32), ("fp64", np.float64)):
    for m, n, k in SHAPES:
        matrices = [np.random.default_rng(0).random(shape, dtype) for shape in ((m, k), (k, n), (m, n))]
        print(f"gemm,{name},nn,{m},{n},{k},{min(time_us(*matrices) for _ in range(REPEATS)):.0f}")
