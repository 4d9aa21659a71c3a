"""Keeps a real checkpoint from being lost to torch.save: see checkpoints.py."""

from types import ModuleType

from warpclock_guest import checkpoints

AFTER = "torch"


def install(torch: ModuleType) -> None:
    torch.serialization.save = checkpoints.guarded(torch.save, "f")
    vars(torch)["save"] = torch.serialization.save
