"""A training step of a transformer's feed-forward block. It is plain PyTorch, for a real card or a virtual one."""

import argparse

import torch

WIDTH, HIDDEN = 1024, 4096
LEARNING_RATE = 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=4096)
    parser.add_argument("--bf16", action="store_true", help="keep weights and activations in BF16")
    parser.add_argument("--compile", action="store_true", help="run the model through torch.compile")
    parser.add_argument("--steps", type=int, default=1, help="steps to time, after one that warms up")
    parser.add_argument("--profile", metavar="FILE", help="write a profile of one step on the CPU instead")
    options = parser.parse_args()
    device = "cpu" if options.profile else "cuda"
    dtype = torch.bfloat16 if options.bf16 else torch.float32
    torch.manual_seed(0)
    layers = [
        torch.nn.LayerNorm(WIDTH),
        torch.nn.Linear(WIDTH, HIDDEN),
        torch.nn.GELU(),
        torch.nn.Linear(HIDDEN, WIDTH),
    ]
    model = torch.nn.Sequential(*layers).to(device, dtype)
    if options.compile:
        model.compile()
    tokens = torch.randn(options.tokens, WIDTH, device=device, dtype=dtype)

    def step() -> None:
        model.zero_grad()
        torch.nn.functional.mse_loss(model(tokens), tokens).backward()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter.add_(parameter.grad, alpha=-LEARNING_RATE)

    step()
    if options.profile:
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], record_shapes=True) as profile:
            step()
        profile.export_chrome_trace(options.profile)
        return
    for _ in range(options.steps):
        torch.cuda.synchronize()
        torch.cuda.profiler.start()
        step()
        torch.cuda.synchronize()
        torch.cuda.profiler.stop()


if __name__ == "__main__":
    main()
