"""The part of warpclock that runs inside a Python program on the virtual GPU. docs/pytorch.md describes it."""
