"""A model under torch.compile, a training step in the profiler's region, and then more than the card holds."""

import os
import warnings

import torch
import triton.profiler as proton
from torch import nn

os.environ["TRITON_CACHE_DIR"] = "mine"
print("cache:", os.environ["TRITON_CACHE_DIR"])


SHARED = nn.Sigmoid()


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(64)
        self.steps = nn.Sequential(nn.GELU(), nn.Tanh())

    # Hugging Face's layers do this, and torch.compile then traces Module.__call__ itself.
    def __call__(self, x):
        return super().__call__(x)

    def forward(self, x):
        return SHARED(self.steps(self.norm(x))).exp()


model = nn.Sequential(Block()).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
x = torch.ones(8, 64, device="cuda")

graphs = []
with warnings.catch_warnings():
    warnings.simplefilter("error", UserWarning)
    compiled = torch.compile(model, fullgraph=True, backend=lambda graph, inputs: graphs.append(graph) or graph)
    assert torch.equal(compiled(x), model(x)) and torch.equal(compiled(x), model(x))
assert len(graphs) == 1
if hasattr(torch.jit, "script"):  # the newest PyTorch has no TorchScript
    torch.jit.script(model[0].steps)(x)

with torch.profiler.profile() as profile:
    with torch.cuda.nvtx.range("step"), torch.profiler.record_function("forward"):
        loss = model(x).sum()
    loss.backward()
    optimizer.step()
profile.key_averages().table()
profile.export_chrome_trace("profile.json")

session = proton.start("proton")
with proton.scope("scoped"):
    x.abs()
proton.finalize(session)

x.cos()
torch.cuda.cudart().cudaProfilerStart()
with torch.autograd.profiler.emit_nvtx():
    x.neg()
x.sin()
torch.cuda.profiler.stop()

torch.empty(1 << 28, dtype=torch.uint8, device="cuda")
torch.cuda.reset_peak_memory_stats()
try:
    torch.empty(1 << 40, dtype=torch.uint8, device="cuda")
except torch.OutOfMemoryError:
    print("survived")
