"""A mixture of experts with 2 GB of weights, built on the CPU, that checks what --sample promises."""

import resource

import torch
from torch import nn

WORDS, WIDTH, HIDDEN, EXPERTS, TOKENS, LAYERS = 50000, 2048, 4096, 8, 1024, 3


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.router = nn.Linear(WIDTH, EXPERTS, bias=False)
        self.experts = nn.ModuleList(
            nn.Sequential(nn.Linear(WIDTH, HIDDEN, bias=False), nn.Linear(HIDDEN, WIDTH, bias=False))
            for _ in range(EXPERTS)
        )

    def forward(self, states):
        choices = self.router(states).argmax(-1)
        counts = []
        for number, expert in enumerate(self.experts):
            rows = (choices == number).nonzero()[:, 0]
            counts.append(len(rows))
            expert(states[rows])
        assert sum(counts) == TOKENS and min(counts) > TOKENS / EXPERTS / 2, counts
        return states + states


torch.zeros(1).cuda()
resting_kib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
model = nn.Sequential(nn.Embedding(WORDS, WIDTH), *(Layer() for _ in range(LAYERS))).to("cuda", torch.bfloat16)
assert 0.9 < model[0].weight[WORDS // 2].cpu().float().std() < 1.1  # nn.Embedding draws from N(0, 1)
with torch.no_grad(), torch.cuda.profiler.profile():
    model(torch.randint(WORDS, (TOKENS,)).cuda())
print("grew by", (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - resting_kib) >> 10, "MiB")

# Made-up gradients may overflow, which must not cost the step its optimizer.
weight = nn.Parameter(torch.ones(4, device="cuda"))
scaler, optimizer = torch.amp.GradScaler(), torch.optim.SGD([weight], lr=0, momentum=0.9)
scaler.scale((weight * 1e38).sum()).backward()
scaler.step(optimizer)
assert optimizer.state

# Data that overwrites a hollow tensor is real again.
layer = nn.Linear(1024, 1024, bias=False)
layer.load_state_dict({"weight": torch.arange(1024.0 * 1024).view(1024, 1024)})
assert layer.cuda().weight[700, 5].item() == 700 * 1024 + 5
print("passed")
