"""Runs library calls of known shapes inside NVTX ranges that hold those shapes, for `warpclock model --ops`."""

import torch
from torch.nn import functional


def random(*shape: int, dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
    return torch.randn(shape, dtype=dtype, device="cuda")


def main() -> None:
    rows, weights, bias = random(2048, 1024), random(4096, 1024), random(4096)
    square = random(512, 512, dtype=torch.float32)
    batches = random(16, 256, 256, dtype=torch.float16)
    images = random(16, 64, 56, 56).contiguous(memory_format=torch.channels_last)
    filters = random(128, 64, 3, 3).contiguous(memory_format=torch.channels_last)
    heads = random(2, 16, 1024, 64)

    def calls() -> None:
        functional.linear(rows, weights, bias).relu()
        torch.mm(square, square)
        torch.bmm(batches, batches)
        functional.conv2d(images, filters, padding=1)
        functional.conv2d(images, filters, padding=1, stride=2)
        functional.scaled_dot_product_attention(heads, heads, heads)
        functional.scaled_dot_product_attention(heads, heads, heads, is_causal=True)
        torch.cuda.synchronize()

    calls()
    with torch.cuda.profiler.profile(), torch.autograd.profiler.emit_nvtx(record_shapes=True):
        calls()


if __name__ == "__main__":
    main()
