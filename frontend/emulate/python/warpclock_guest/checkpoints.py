"""Under --sample, a checkpoint holds made-up values. This keeps the real one that it would overwrite."""

import functools
import itertools
import os
import shutil
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from warpclock_guest import host

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_made_up: set[str] = set()  # the files that this run has saved


def _path_of(target: object) -> str | None:
    name = target if isinstance(target, (str, bytes, os.PathLike)) else getattr(target, "name", None)
    return os.path.realpath(os.fsdecode(name)) if isinstance(name, (str, bytes, os.PathLike)) else None


def _keep_real_file(path: str) -> None:
    if path not in _made_up and os.path.isfile(path) and os.path.getsize(path):
        names = (f"{path}.before-sample{f'-{number}' if number else ''}" for number in itertools.count())
        kept = shutil.copy2(path, next(name for name in names if not os.path.lexists(name)))
        host.note(f"warning: {path} gets made-up values; what it held is kept as {kept}")
    _made_up.add(path)


def _watch_files(event: str, arguments: tuple[Any, ...]) -> None:
    """A script may open its checkpoint itself, or save under another name and then rename that."""
    if event == "open" and isinstance(arguments[0], str) and arguments[2] & os.O_TRUNC:
        if arguments[0].endswith((".pt", ".pth", ".ckpt", ".safetensors", ".pth.tar")):
            _keep_real_file(os.path.realpath(arguments[0]))
    elif event == "os.rename" and _path_of(arguments[0]) in _made_up and (path := _path_of(arguments[1])):
        _keep_real_file(path)


@functools.cache
def _start_watching() -> None:
    sys.addaudithook(_watch_files)


def guarded(save: Callable[Arguments, Result], target_name: str) -> Callable[Arguments, Result]:
    """A function that saves its first argument to its second, which is called `target_name`."""
    if not host.SAMPLES:
        return save
    _start_watching()

    @functools.wraps(save)
    def guarded_save(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if path := _path_of(arguments[1] if len(arguments) > 1 else keywords.get(target_name)):
            _keep_real_file(path)
            host.note("warning: with --sample, the tensors that the script saves hold made-up values")
        return save(*arguments, **keywords)

    return guarded_save
