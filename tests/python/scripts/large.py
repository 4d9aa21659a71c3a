import torch

weights = torch.empty(20 << 30, dtype=torch.uint8, device="cuda")
weights[:256].zero_()
