"""Adds the generated cases in a gatherer's journals to a card's tables. It needs no GPU."""

from generated.cases import features_of
from generated.features import to_text
from sampling.tables import store_command

if __name__ == "__main__":
    store_command("generated", lambda seed: {"features": to_text(features_of(seed))})
