"""Adds the Triton cases in a gatherer's journals to a card's tables. It needs no GPU."""

from sampling.tables import store_command
from triton_cases.cases import case_of

if __name__ == "__main__":
    store_command("triton", lambda seed: dict(case_of(seed)))
