"""Changes to PyTorch and Triton, one topic in each module.

A module here names in `AFTER` the module that it changes, such as "torch". Its `install(module)` runs as soon as that
one has been imported. It must not import PyTorch or Triton before then.
"""
