"""Usage: compare.py LOG [REGEX]

Runs each family in each mode on the GPU and on the CPU, and adds a verdict to LOG. Cases that LOG has are skipped, so
after a case has ended the process, the same command goes on with the next.
"""

import copy
import re
import sys
import time
import traceback
from pathlib import Path

import torch
from families import FAMILIES

# The CPU computes in FP32. On the GPU, convolutions and recurrent layers use TF32 by default.
FULL_TOLERANCE, HALF_TOLERANCE = 5e-3, 6e-2


def moved(batch, device, dtype=torch.float32):
    return {name: value.to(device, dtype if value.is_floating_point() else None) for name, value in batch.items()}


def scores(model, batch):
    """Those of padding are left out: each attention kernel treats a wholly masked row in its own way."""
    output = model(**batch)
    output = getattr(output, "logits", output).float()
    if "attention_mask" in batch and "decoder_input_ids" not in batch:
        return output * batch["attention_mask"][..., None]
    return output


def half_type():
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def infer(model, batch, device, is_half, wrap):
    dtype = half_type() if is_half else torch.float32
    with torch.no_grad():
        return scores(wrap(model.to(device, dtype).eval()), moved(batch, device, dtype))


def train(model, batch, device, is_half, wrap):
    """Returns the gradients. Random layers are off, since the two devices draw different numbers."""
    model.to(device).eval()
    for module in model.modules():
        module.training = isinstance(module, (torch.nn.BatchNorm2d, torch.nn.LSTM))
    optimizer = torch.optim.AdamW(model.parameters())
    with torch.autocast(device, half_type(), enabled=is_half):
        output = scores(wrap(model), moved(batch, device)).flatten(0, -2)
    torch.nn.functional.cross_entropy(output, torch.arange(len(output), device=device) % output.shape[1]).backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    assert all(parameter.isfinite().all() for parameter in model.parameters())
    return torch.cat([parameter.grad.flatten() for parameter in model.parameters() if parameter.grad is not None])


def generate(model, batch, device, is_half, wrap):
    options = dict(max_new_tokens=3, do_sample=False, output_logits=True, return_dict_in_generate=True)
    return torch.stack(model.to(device).eval().generate(**moved(batch, device), **options).logits)


def unchanged(model):
    return model


MODES = {
    "infer": (infer, False, unchanged),
    "infer-half": (infer, True, unchanged),
    "generate": (generate, False, unchanged),
    "train": (train, False, unchanged),
    "train-half": (train, True, unchanged),
    "compiled-infer": (infer, True, torch.compile),
    "compiled-train": (train, False, torch.compile),
}


def verdict(family, mode):
    run, is_half, wrap = MODES[mode]
    torch.manual_seed(0)
    torch.compiler.reset()
    model, batch = FAMILIES[family]()
    wanted = run(copy.deepcopy(model), batch, "cpu", False, unchanged)
    error = ((run(model, batch, "cuda", is_half, wrap).cpu() - wanted).norm() / wanted.norm()).item()
    # Batch norm over a few pixels magnifies rounding in the backward pass.
    slack = 5 if run is train and any(isinstance(module, torch.nn.BatchNorm2d) for module in model.modules()) else 1
    is_close = error < slack * (HALF_TOLERANCE if is_half else FULL_TOLERANCE)
    return f"{'passed' if is_close else 'FAILED'}, off by {error:.1e}"


def main(log_path, pattern=""):
    log = Path(log_path)
    begun = [line.split(":")[0] for line in log.read_text().splitlines()]
    for family in FAMILIES:
        for mode in MODES:
            case = f"{family} {mode}"
            can_run = mode != "generate" or family in ("llama", "gpt2", "mixtral", "qwen3_moe")
            if case in begun or not can_run or not re.search(pattern, case):
                continue
            with log.open("a") as file:
                print(f"\n{case}: ", end="", file=file, flush=True)
                started = time.process_time()
                try:
                    file.write(f"{verdict(family, mode)}, in {time.process_time() - started:.0f} s")
                except Exception as exception:
                    traceback.print_exc()
                    file.write(f"FAILED with {type(exception).__name__}")


if __name__ == "__main__":
    main(*sys.argv[1:])
