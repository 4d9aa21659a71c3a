"""Fits the model's constants, and writes them where the build and `warpclock validate --model` read them."""

import argparse
import re
import sys
from pathlib import Path

import numpy as np

from fit.bridge import Array, Model
from fit.solve import fit, fit_leaving_out_cards


def rounded(values: Array) -> Array:
    return np.array([float(f"{value:.4g}") for value in values])


def mape_percent(model: Model, values: Array) -> float:
    return float(100 * np.abs(model.ratios(values, np.arange(len(model.samples))) - 1).mean())


def with_values(definitions: str, names: list[str], values: Array) -> str:
    """The text of constants.def with other fitted values."""
    for name, value in zip(names, values, strict=True):
        definitions, count = re.subn(rf"(?m)^(CONSTANT\({name}, [^,]+, )[^,]+", rf"\g<1>{value:.4g}", definitions)
        if count != 1:
            raise ValueError(f"the constant {name} must be defined on one line, once")
    return definitions


def left_out_table(model: Model, values: Array) -> str:
    """The row `none` holds the constants that the others began from, so that a reader can tell a stale table."""
    rows = {"none": values} | {gpu: rounded(row) for gpu, row in fit_leaving_out_cards(model, values).items()}
    lines = [["left_out", *model.names], *([gpu, *(f"{value:.15g}" for value in row)] for gpu, row in rows.items())]
    return "".join(",".join(line) + "\n" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="what bridge.c was built into")
    parser.add_argument("folders", type=Path, nargs="+", help="folders of measured operators")
    parser.add_argument("--constants", type=Path, help="fit to all cards first, and rewrite this constants.def")
    parser.add_argument("--left-out", type=Path, required=True, help="write the constants without each card here")
    options = parser.parse_args()
    try:
        model = Model(options.library, options.folders)
        values = rounded(fit(model, model.shipped)) if options.constants else model.shipped
        table = left_out_table(model, values)
        if options.constants:
            options.constants.write_text(with_values(options.constants.read_text(), model.names, values))
            before, after = mape_percent(model, model.shipped), mape_percent(model, values)
            print(f"Wrote {options.constants}: the MAPE of all operators went from {before:.2f}% to {after:.2f}%.")
        options.left_out.write_text(table)
        print(f"Wrote {options.left_out}.")
    except (OSError, ValueError) as error:
        sys.exit(f"fit: {error}")


if __name__ == "__main__":
    main()
