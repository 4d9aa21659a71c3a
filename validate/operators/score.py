"""Prints the error of `warpclock model` on a card's sampled operators, by family."""

import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from sampling.errors import TIME_COLUMNS, error_percent, print_errors, run_warpclock, scoring_parser
from sampling.tables import Tables, write_csv
from sampling.timing import Row

REMARKS = ("seed", "part", "family", "model", "passes", "failure")


def operator_columns(case: Row) -> Row:
    return {key: cell for key, cell in case.items() if key not in REMARKS and not key.endswith("_us")}


def has_rule(warpclock: str, card: str, op: str) -> bool:
    refusal = subprocess.run([warpclock, "model", op, "--arch", card], capture_output=True, text=True).stderr
    return "unknown operator" not in refusal


def main() -> None:
    parser = scoring_parser(__doc__)
    parser.add_argument("--least-us", type=float, default=10, help="leave out shorter operators")
    options = parser.parse_args()
    tables, column = Tables(options.measurements / options.card, "operators"), TIME_COLUMNS[options.cache]
    cases = tables.cases(options.part)
    if options.part == "report":  # Two seeds may draw the same layer of a real model.
        fitted = {str(operator_columns(case)) for case in tables.cases("fit")}
        cases = [case for case in cases if str(operator_columns(case)) not in fitted]
    failures = sum("failure" in case for case in cases)
    cases = [case for case in cases if "failure" not in case and float(case[column]) >= options.least_us]
    counts = Counter(str(case["op"]) for case in cases)
    unknown = {op: count for op, count in sorted(counts.items()) if not has_rule(options.warpclock, options.card, op)}
    cases = [case for case in cases if case["op"] not in unknown]

    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "operators.csv")
        write_csv(table, map(operator_columns, cases))
        rows = run_warpclock(
            options.warpclock, "model", table, "--arch", options.card, "--cache", options.cache, "--csv"
        )
    groups = defaultdict(list)
    for case, row in zip(cases, rows, strict=True):
        error = error_percent(float(row["time_us"]), float(case[column]))
        case |= {"predicted_us": row["time_us"], "error_percent": error}
        groups[str(case["family"])].append(error)
    print_errors("family", {**groups, "all": [float(case["error_percent"]) for case in cases]})
    print(f"\n{failures} cases failed on the GPU. `model` lacks the operators of {sum(unknown.values())} more:")
    print(", ".join(f"{op} ({count})" for op, count in unknown.items()))
    if options.csv:
        write_csv(options.csv, cases)


if __name__ == "__main__":
    main()
