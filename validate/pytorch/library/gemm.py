"""Matrix products through cuBLAS. Sizes are named M x N x K; the layout is a linear layer's unless stated."""

from functools import partial

import torch
from case import BF16, FP16, FP32, Launches, add, on_random, random
from torch.nn import functional


def linear(dtype: torch.dtype, m: int, n: int, k: int) -> Launches:
    return on_random(functional.linear, dtype, (m, k), (n, k))


def linear_tf32(m: int, n: int, k: int) -> Launches:
    multiply = linear(FP32, m, n, k)

    def launches() -> None:
        torch.set_float32_matmul_precision("high")
        multiply()
        torch.set_float32_matmul_precision("highest")

    return launches


def linear_fp8(m: int, n: int, k: int) -> Launches:
    a, b = random(m, k, dtype=torch.float8_e4m3fn), random(n, k, dtype=torch.float8_e4m3fn)
    scale = torch.ones(())
    return partial(torch._scaled_mm, a, b.t(), scale, scale, out_dtype=BF16)


def linear_int8(m: int, n: int, k: int) -> Launches:
    a, b = (torch.randint(-128, 128, (rows, k), dtype=torch.int8) for rows in (m, n))
    return partial(torch._int_mm, a, b.t())


add("gemm_bf16_256x256x256", linear, BF16, 256, 256, 256)
add("gemm_bf16_1024x1024x1024", linear, BF16, 1024, 1024, 1024, cold=True)
add("gemm_bf16_2048x2048x2048", linear, BF16, 2048, 2048, 2048, cold=True)
add("gemm_bf16_4096x4096x4096", linear, BF16, 4096, 4096, 4096)
add("gemm_bf16_4096x11008x4096", linear, BF16, 4096, 11008, 4096)
add("gemm_bf16_8192x768x768", linear, BF16, 8192, 768, 768)
add("gemm_bf16_4096x4096x128", linear, BF16, 4096, 4096, 128)
add("gemm_bf16_256x256x16384", linear, BF16, 256, 256, 16384)
add("gemm_bf16_128x4096x4096", linear, BF16, 128, 4096, 4096, cold=True)
add("gemm_bf16_16x14336x4096", linear, BF16, 16, 14336, 4096)
add("gemm_bf16_1000x1000x1000", linear, BF16, 1000, 1000, 1000)
add("gemm_bf16_1023x1537x769", linear, BF16, 1023, 1537, 769)
add("gemv_bf16_4096x2048", linear, BF16, 1, 4096, 2048, cold=True)
add("gemv_bf16_8192x8192", linear, BF16, 1, 8192, 8192)
add("gemm_fp16_512x3072x768", linear, FP16, 512, 3072, 768)
add("gemm_fp16_3072x3072x3072", linear, FP16, 3072, 3072, 3072)
add("gemm_fp16_32x5120x5120", linear, FP16, 32, 5120, 5120)
add("gemm_fp16_2050x1026x514", linear, FP16, 2050, 1026, 514)
add("gemm_fp8_2048x2048x2048", linear_fp8, 2048, 2048, 2048)
add("gemm_fp8_4096x4096x4096", linear_fp8, 4096, 4096, 4096)
add("gemm_fp8_64x8192x8192", linear_fp8, 64, 8192, 8192)
add("gemm_int8_2048x2048x2048", linear_int8, 2048, 2048, 2048)
add("gemm_tf32_1024x1024x1024", linear_tf32, 1024, 1024, 1024)
add("gemm_tf32_4096x2048x2048", linear_tf32, 4096, 2048, 2048)
add("gemm_tf32_64x4096x4096", linear_tf32, 64, 4096, 4096)
add("gemm_fp32_512x512x512", linear, FP32, 512, 512, 512, cold=True)
add("gemm_fp32_2048x1024x512", linear, FP32, 2048, 1024, 512)
add("gemm_fp32_777x555x333", linear, FP32, 777, 555, 333)
add("gemv_fp32_4096x4096", linear, FP32, 1, 4096, 4096)
add("gemm_fp64_1024x1024x1024", linear, torch.float64, 1024, 1024, 1024)

add("gemm_bf16_nn_2048x4096x1024", on_random, torch.mm, BF16, (2048, 1024), (1024, 4096))
add("gemm_bf16_tn_768x3072x8192", on_random, lambda a, b: a.t() @ b, BF16, (8192, 768), (8192, 3072))
add("gemm_bf16_bias_4096x3072x1024", on_random, functional.linear, BF16, (4096, 1024), (3072, 1024), (3072,))
add("bmm_bf16_48x512x512x64", on_random, torch.bmm, BF16, (48, 512, 64), (48, 64, 512))
add("bmm_fp32_256x64x64x64", on_random, torch.bmm, FP32, (256, 64, 64), (256, 64, 64))
