"""Large reductions, masks and fills under --sample, as repeats and into memory that held other values."""

import torch

x = torch.randn(4096, 4096, device="cuda")
for stale in (0.0, float("nan")):
    blocks = [torch.full((length,), stale, device="cuda") for length in (128, 4096) for _ in range(50)]
    del blocks
    assert x.isfinite().all()
    assert not x.isnan().any()
    assert not (x > 100).any()
    assert (x > 1).any()
    assert 1 < x.max() < 7
    assert 3700 < x.norm() < 4500
    assert 0.8 < x.square().mean() < 1.2
    assert 0 <= x.argmax() < x.numel()
    sums = x.view(-1, 256).square().sum(0)
    assert all(3e4 < value < 1e5 for value in sums.tolist())
for value in (0.0, 1.0, float("-inf"), 0, 5):
    assert torch.full((4096, 4096), value, device="cuda")[2000, 77] == value
print("passed")
