"""Keeps a real checkpoint from being lost to safetensors, with which Hugging Face models save: see checkpoints.py."""

from types import ModuleType

from warpclock_guest import checkpoints

AFTER = "safetensors.torch"


def install(safetensors: ModuleType) -> None:
    vars(safetensors)["save_file"] = checkpoints.guarded(safetensors.save_file, "filename")
