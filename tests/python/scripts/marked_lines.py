"""A Triton kernel and one of Inductor's. With the argument "edit", the file changes while it runs."""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def row_sums(x_ptr, y_ptr, BLOCK: tl.constexpr):
    x = tl.load(x_ptr + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))
    total = tl.sum(x, axis=0)
    tl.store(y_ptr + tl.program_id(0), total)


x = torch.ones(4, 256).cuda()
y = torch.zeros(4, device="cuda")
row_sums[(4,)](x, y, BLOCK=256)
if sys.argv[1:] == ["edit"]:
    with open(__file__, "a") as file:
        file.write("# edited\n")
else:
    assert torch.compile(lambda x: (2 * x).sum(1))(x).tolist() == [512] * 4
assert y.tolist() == [256] * 4
