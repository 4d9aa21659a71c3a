"""Adds the operators in a gatherer's journals to a card's tables. It needs no GPU and no PyTorch."""

from operators.families import operator_of
from sampling.tables import store_command

if __name__ == "__main__":
    store_command("operators", operator_of)
