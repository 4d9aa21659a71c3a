"""Runs a small training step in several ways, outside and inside the profiler's region. Fails if a result differs."""

import sys
from collections.abc import Callable

import torch

Step = Callable[[], list[torch.Tensor]]
ROWS, WIDTH = 256, 512


def graphed(step: Step) -> Step:
    graph, side = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        step()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph):
        results = step()

    def replay() -> list[torch.Tensor]:
        for result in results:
            result.zero_()
        graph.replay()
        return [result.clone() for result in results]

    return replay


def is_unchanged(name: str, step: Step) -> bool:
    step()
    plain = step()
    with torch.cuda.profiler.profile(), torch.cuda.nvtx.range(name):
        traced = step()
    return all(torch.equal(a, b) for a, b in zip(plain, traced, strict=True))


def main() -> int:
    torch.manual_seed(0)
    layers = [torch.nn.Linear(WIDTH, WIDTH), torch.nn.GELU(), torch.nn.LayerNorm(WIDTH), torch.nn.Linear(WIDTH, WIDTH)]
    model = torch.nn.Sequential(*layers).cuda().bfloat16()
    compiled = torch.compile(model)
    rows = torch.randn(ROWS, WIDTH).bfloat16()
    batch = rows.cuda()
    loader = torch.utils.data.DataLoader(list(rows), batch_size=ROWS, num_workers=2, pin_memory=True)

    def gradients(forward: Callable[[torch.Tensor], torch.Tensor], inputs: torch.Tensor) -> list[torch.Tensor]:
        return list(torch.autograd.grad(forward(inputs).float().square().mean(), list(model.parameters())))

    steps: dict[str, Step] = {
        "eager": lambda: gradients(model, batch),
        "loader": lambda: gradients(model, next(iter(loader)).cuda(non_blocking=True)),
        "graph": graphed(lambda: gradients(model, batch)),
        "compiled": lambda: gradients(compiled, batch),
    }
    changed = [name for name, step in steps.items() if not is_unchanged(name, step)]
    print("changed:", *changed, file=sys.stderr)
    return len(changed)


if __name__ == "__main__":
    sys.exit(main())
