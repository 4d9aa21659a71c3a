"""Triton kernels over their tuning options, drawn from seeds. docs/sampling.md describes them."""
