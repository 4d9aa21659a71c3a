"""Prints a case as a CUDA program, whose first line lists its features. To shrink it, edit those and give them back."""

import argparse

from generated.cases import features_of
from generated.features import from_text, to_text
from generated.source import program_of, whole_source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", help="a seed, or a list of features")
    case = parser.parse_args().case
    try:
        features = features_of(int(case)) if case.isdigit() else from_text(case)
        print(f"// {to_text(features)}\n{whole_source(program_of(features))}")
    except (LookupError, ValueError, TypeError) as error:
        parser.error(f"a feature or setting is unknown, missing or out of place: {error}")


if __name__ == "__main__":
    main()
