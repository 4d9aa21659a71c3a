import time

import torch

weights = torch.empty(20 << 30, dtype=torch.uint8, device="cuda")
started = time.perf_counter()
weights[:256].add_(1)
