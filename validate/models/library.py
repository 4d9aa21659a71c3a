"""Tells the kernels of cuBLAS and cuDNN from PyTorch's own."""

import re

from sampling.timing import Row

LIBRARY_OPERATOR = re.compile(
    r"aten::(mm|addmm|_addmm_activation|bmm|baddbmm|mv|addmv|dot|convolution|convolution_backward|.*cudnn.*)"
)


def calls_library(operator: str) -> bool:
    return LIBRARY_OPERATOR.fullmatch(operator) is not None


def is_own_kernel(launch: Row) -> bool:
    """An operator that calls a library may also launch a kernel of PyTorch's, as to add a bias."""
    name = str(launch["kernel"])
    return name not in ("memcpy", "memset") and ("at::" in name or not calls_library(str(launch.get("operator", ""))))
