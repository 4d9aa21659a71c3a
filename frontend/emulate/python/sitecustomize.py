"""Python runs this at its start, since `warpclock` puts this folder first on PYTHONPATH.

It makes the process watch for imports of PyTorch and Triton, takes the folder off the path again, and runs the
sitecustomize module that it has hidden, if there is one.
"""

import os
import sys

import warpclock_guest.imports

warpclock_guest.imports.watch()

_folder = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]
_this_module = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ModuleNotFoundError as error:
    if error.name != __name__:
        raise
    sys.modules[__name__] = _this_module
