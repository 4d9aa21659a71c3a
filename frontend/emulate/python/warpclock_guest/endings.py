"""Puts the exception that ended a script into one line for `warpclock`. Python has printed its traceback by then."""

import sys

from . import host, wheel


def report(exception: BaseException) -> None:
    if isinstance(exception, KeyboardInterrupt):
        return
    if isinstance(exception, ModuleNotFoundError) and exception.name in ("torch", "triton"):
        host.report("failure", f"{sys.executable} has no module {exception.name}; {wheel.INSTALL_ADVICE}")
        return
    first_line = str(exception).strip().partition("\n")[0]
    host.report("failure", f"the script ended with {type(exception).__name__}{first_line and ': '}{first_line}")
