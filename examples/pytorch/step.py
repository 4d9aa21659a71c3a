"""One training step of a transformer's feed-forward block: profiled on a CPU, or run on a GPU to be measured."""

import argparse

import torch

TOKENS, WIDTH, HIDDEN = 4096, 1024, 4096
LEARNING_RATE = 0.1
MEASURED_STEPS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", metavar="FILE", help="write a CPU profile of one step; otherwise run on the GPU")
    profile_path = parser.parse_args().profile
    device = "cpu" if profile_path else "cuda"
    torch.manual_seed(0)
    layers = [
        torch.nn.LayerNorm(WIDTH),
        torch.nn.Linear(WIDTH, HIDDEN),
        torch.nn.GELU(),
        torch.nn.Linear(HIDDEN, WIDTH),
    ]
    model = torch.nn.Sequential(*layers).to(device)
    tokens = torch.randn(TOKENS, WIDTH, device=device)

    def step() -> torch.Tensor:
        model.zero_grad()
        loss = torch.nn.functional.mse_loss(model(tokens), tokens)
        loss.backward()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter.add_(parameter.grad, alpha=-LEARNING_RATE)
        return loss.detach()

    first_loss = step()
    if profile_path:
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], record_shapes=True) as profile:
            loss = step()
        profile.export_chrome_trace(profile_path)
    else:
        for _ in range(MEASURED_STEPS):
            torch.cuda.synchronize()
            torch.cuda.profiler.start()
            loss = step()
            torch.cuda.synchronize()
            torch.cuda.profiler.stop()
    if not loss < first_loss:
        raise SystemExit("step: WRONG, the loss did not fall")
    print("step: correct")


if __name__ == "__main__":
    main()
