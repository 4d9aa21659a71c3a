"""What PyTorch and Triton need of the driver. The argument names the allocator that PYTORCH_CUDA_ALLOC_CONF chose."""

import sys

import torch
import triton
import triton.language as tl

MIB = 1 << 20


@triton.autotune([triton.Config({"BLOCK": block}, num_warps=warps) for block, warps in ((32, 1), (1024, 4))], key=[])
@triton.jit
def increment(source, target, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + places, tl.load(source + places) + 1)


def check_memory():
    free_before, total = torch.cuda.mem_get_info()
    large = torch.empty(3 << 30, dtype=torch.uint8, device="cuda")
    large[20 * MIB - 4 : 20 * MIB + 4] = 3  # expandable segments are mapped in pieces of 20 MiB
    assert large[20 * MIB - 8 : 20 * MIB + 8].sum().item() == 24
    assert 0 <= free_before - torch.cuda.mem_get_info()[0] - (3 << 30) < 64 * MIB
    assert 0 <= torch.cuda.max_memory_allocated() - (3 << 30) < MIB
    try:
        torch.empty(total - (2 << 30), dtype=torch.uint8, device="cuda")
        raise AssertionError("more than the card's memory was given out")
    except torch.OutOfMemoryError:
        pass
    del large
    assert torch.empty(total - (2 << 30), dtype=torch.uint8, device="cuda").numel()


def check_graph():
    values = torch.zeros(64, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        doubled = (values + 1) * 2
    for start in (3.0, 3.0, 5.0):
        values.fill_(start)
        graph.replay()
        assert doubled.tolist() == [2 * start + 2] * 64


def check_compilers():
    values = torch.rand(1 << 17)
    on_card = values.cuda()
    assert torch.allclose(torch.special.i0e(on_card[:32]).cpu(), torch.special.i0e(values[:32]))  # through NVRTC
    result = torch.empty_like(on_card)
    increment[lambda meta: (values.numel() // meta["BLOCK"],)](on_card, result)
    assert torch.equal(result.cpu(), values + 1)
    assert increment.best_config.kwargs["BLOCK"] == 1024  # blocks of one warp keep too few loads in flight


def check_workers():
    loader = torch.utils.data.DataLoader(torch.arange(8.0), batch_size=4, num_workers=1, pin_memory=True)
    assert [batch.cuda(non_blocking=True).sum().item() for batch in loader] == [6, 22]


check_memory()
check_graph()
if sys.argv[1] == "native":
    check_compilers()
    check_workers()
print("passed")
