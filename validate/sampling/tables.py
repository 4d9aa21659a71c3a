"""The stored measurements of one gatherer on one card: compressed tables and a setup file."""

import argparse
import csv
import datetime
import lzma
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sampling.draws import part_of
from sampling.timing import Row
from sampling.workers import read_journals

MEASUREMENTS = Path(__file__).parent.parent / "measurements"


def write_csv(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    """The columns are those that any row has. A name that ends in .xz is compressed."""
    rows = list(rows)
    partial = path.with_name(path.name + ".partial")
    with lzma.open(partial, "wt", newline="") if path.suffix == ".xz" else partial.open("w", newline="") as file:
        writer = csv.DictWriter(file, list({key: None for row in rows for key in row}), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    partial.replace(path)


def write_setup(journals: Path, software: str) -> None:
    """Describes the GPU at hand, beside its journals."""

    def query(fields: str) -> str:
        command = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"]
        return subprocess.check_output(command, text=True).strip()

    journals.mkdir(parents=True, exist_ok=True)
    (journals / "setup.txt").write_text(
        f"gpu: {query('name,memory.total,power.limit,clocks.max.sm')}\n"
        f"driver: {query('driver_version')}\n"
        f"software: {software}\n"
        f"date: {datetime.datetime.now(datetime.UTC).date()}\n"
        "method: docs/sampling.md\n"
    )


@dataclass
class Tables:
    folder: Path
    name: str

    def path(self, table: str) -> Path:
        return self.folder / f"{self.name}.{table}.csv.xz"

    def read(self, table: str) -> list[Row]:
        """Cells are text, and empty ones are left out."""
        if not self.path(table).exists():
            return []
        with lzma.open(self.path(table), "rt", newline="") as file:
            return [{key: cell for key, cell in row.items() if cell} for row in csv.DictReader(file)]

    def seeds(self) -> set[int]:
        return {int(row["seed"]) for row in self.read("cases")}

    def cases(self, part: str) -> list[Row]:
        if not self.path("cases").exists():
            raise SystemExit(f"there is no {self.path('cases')}; name a card that was measured")
        return [row for row in self.read("cases") if row["part"] == part]

    def add(self, journals: Path, describe: Callable[[int], Row], more_tables: Sequence[str] = ()) -> None:
        """Adds the journals' cases. A seed that is already stored keeps its first measurement."""
        more = {table: self.read(table) for table in more_tables}
        cases = {int(row["seed"]): row for row in self.read("cases")}
        launches = self.read("launches")
        kernels = {str(row["name"]): int(row["kernel"]) for row in self.read("kernels")}
        for entry in sorted(read_journals(journals), key=lambda entry: entry["case"]["seed"]):
            seed = entry["case"]["seed"]
            if seed in cases:
                continue
            cases[seed] = {"seed": seed, "part": part_of(seed)} | entry["case"] | describe(seed)
            for launch in entry["launches"]:
                kernel = kernels.setdefault(launch["kernel"], len(kernels))
                launches.append({"seed": seed} | launch | {"kernel": kernel})
            for table, rows in more.items():
                rows.extend({"seed": seed} | row for row in entry[table])
        self.folder.mkdir(parents=True, exist_ok=True)
        for table, rows in more.items():
            write_csv(self.path(table), rows)
        write_csv(self.path("kernels"), ({"kernel": number, "name": name} for name, number in kernels.items()))
        write_csv(self.path("launches"), launches)
        write_csv(self.path("cases"), (cases[seed] for seed in sorted(cases)))
        setup = self.folder / f"{self.name}.setup.txt"
        earlier, latest = setup.read_text() if setup.exists() else "", (journals / "setup.txt").read_text()
        setup.write_text(earlier if latest in earlier else f"{earlier}\n{latest}".lstrip())


def store_command(name: str, describe: Callable[[int], Row], more_tables: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description="Adds the cases in a gatherer's journals to a card's tables.")
    parser.add_argument("card", help="the GPU that was measured, as 'warpclock archs' names it")
    parser.add_argument("journals", type=Path)
    parser.add_argument("--measurements", type=Path, default=MEASUREMENTS)
    options = parser.parse_args()
    tables = Tables(options.measurements / options.card, name)
    tables.add(options.journals, describe, more_tables)
    print(f"{tables.path('cases')} holds {len(tables.seeds())} cases")


def gathering_parser(description: str | None) -> argparse.ArgumentParser:
    """The options that every gatherer of drawn cases takes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("card", help="the GPU at hand, as 'warpclock archs' names it")
    parser.add_argument("--recorder", type=Path, required=True, help="the library built from sampling/activity.c")
    parser.add_argument("--journals", type=Path, required=True, help="a folder for results as they come")
    parser.add_argument("--measurements", type=Path, default=MEASUREMENTS)
    parser.add_argument("--seconds", type=float, default=300)
    return parser
