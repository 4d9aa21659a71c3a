"""Says so if a script seems to time the GPU by the host's clock, which measures the emulator."""

import os
import re
import sys
from types import ModuleType

from .. import host

AFTER = "torch"
_HOST_CLOCKS = re.compile(rb"\b(time\.time|perf_counter(_ns)?|monotonic|timeit|blocked_autorange)\(")


def install(torch: ModuleType) -> None:
    def look_at_script() -> None:
        path = getattr(sys.modules["__main__"], "__file__", None)
        if not path or not os.path.isfile(path):
            return
        with open(path, "rb") as script:
            if _HOST_CLOCKS.search(script.read()):
                host.note("times that the script takes from the host's clock measure the emulator, not the card")

    torch.cuda._lazy_call(look_at_script)
