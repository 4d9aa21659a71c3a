"""Fits the analytic model's constants to measured operators, with SciPy. `make fit-model` runs it."""
