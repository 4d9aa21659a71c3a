"""Puts the exception that ended a script into one line for `warpclock`. Python has printed its traceback by then."""

import sys

from . import host, wheel


def causes(exception: BaseException | None) -> list[BaseException]:
    """The exception, and those from which it was raised."""
    chain: list[BaseException] = []
    while exception and exception not in chain:
        chain.append(exception)
        exception = exception.__cause__ or exception.__context__
    return chain


def report(exception: BaseException) -> None:
    if isinstance(exception, KeyboardInterrupt):
        return
    if isinstance(exception, ModuleNotFoundError) and exception.name in ("torch", "triton"):
        host.report("failure", f"{sys.executable} has no module {exception.name}; {wheel.INSTALL_ADVICE}")
        return
    sentences = str(exception).strip().partition("\n")[0].split(". ")
    gist = ". ".join(sentences[:2])
    failure = f"the script ended with {type(exception).__name__}{gist and ': '}{gist}"
    if host.SAMPLES and isinstance(exception, AssertionError):
        failure += "; if it checks values that --sample made up, PYTHONOPTIMIZE=1 skips its assert statements"
    host.report("failure", failure)
