"""Adds the models in a gatherer's journals to a card's tables. It needs no GPU and no PyTorch."""

from models.cases import case_of
from sampling.tables import store_command

if __name__ == "__main__":
    store_command("models", case_of, more_tables=["workspaces"])
