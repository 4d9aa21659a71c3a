"""Compares what `warpclock model` makes of recorded calls with the work and bytes that PyTorch gave for them.

Every call must agree or be declined, both as recorded and as PyTorch before 2.1 would have recorded it, without values
and strides. Every rule must agree on some call. It needs no PyTorch.
"""

import argparse
import gzip
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Case = dict[str, Any]
REPOSITORY = Path(__file__).resolve().parents[2]
BATCH = 4000
MARKER_ELEMENTS = 987654321
# PyTorch has dropped these. tests/e2e/rules.sh has calls of them.
RETIRED = {"cudnn_convolution_backward", "cudnn_convolution_transpose_backward", "mkldnn_convolution_backward"}
NEWER_FIELDS = ("Concrete Inputs", "Input Strides")


def rule_names() -> set[str]:
    """A rule's row begins with its name and its signature."""
    sources = sorted((REPOSITORY / "model/aten").glob("*_rules.c"))
    command = ["cc", "-E", "-P", "-D_GNU_SOURCE", f"-I{REPOSITORY}", *map(str, sources)]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rows = re.findall(r'\{\s*\.name = \(?((?:"\w+"\s*)+)\)?,\s*"[TtxL.][TtxL.*|]*"', text)
    return {re.sub(r'["\s]', "", row) for row in rows} - RETIRED


def profile_events(cases: list[Case], is_older: bool) -> Iterator[dict[str, Any]]:
    """Each call has a thread of its own, so that no rule learns from another call, and ends with a marker."""
    time = 0.0
    marker = {"Input Dims": [[MARKER_ELEMENTS]], "Input type": ["float"]}
    for thread, case in enumerate(cases, 1):
        start = time
        for name, offset, duration, args in case["events"]:
            kept = {key: value for key, value in args.items() if not (is_older and key in NEWER_FIELDS)}
            yield {"cat": "cpu_op", "name": name, "tid": thread, "ts": start + offset, "dur": duration, "args": kept}
            time = max(time, start + offset + duration)
        yield {"cat": "cpu_op", "name": "aten::zero_", "tid": 0, "ts": time + 1, "dur": 1, "args": marker}
        time += 3


def steps_of(warpclock: str, cases: list[Case], is_older: bool) -> Iterator[list[Any]]:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        file.write(json.dumps({"traceEvents": list(profile_events(cases, is_older))}))
        file.flush()
        command = [warpclock, "model", file.name, "--arch", "h100", "--json"]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    steps: list[Any] = []
    for kernel in json.loads(output)["results"][0]["kernels"]:
        if f"cols={MARKER_ELEMENTS} " in kernel.get("operator", {}).get("text", ""):
            yield steps
            steps = []
        else:
            steps.append(kernel)


def judge(case: Case, steps: list[Any], is_older: bool) -> tuple[str, str]:
    """A declined call is bounded, or stands as its children. Those are then checked as calls of their own."""
    if "own_steps" in case:
        own = sum(step["name"] == case["events"][0][0] for step in steps)
        return ("agree", "") if own == case["own_steps"] else ("disagree", f"{own} steps of its own")
    if any(step["method"] != "model" for step in steps) or (not steps and case["least_bytes"] > 16):
        return "declined", ""
    is_own = not steps or any(step["name"] in (case["name"], case["name"] + "_backward") for step in steps)
    if " sparse_" in case["text"]:
        has_inner_call = sum(event[0].rstrip("_") == "aten::" + case["name"] for event in case["events"]) > 1
        return ("disagree", "taken as dense") if steps and is_own and not has_inner_call else ("declined", "")
    operators = [step["operator"] for step in steps]
    flops = sum(op["flops"] for op in operators if op["text"].startswith(("gemm", "conv", "attention")))
    moved = sum(op["bytes"] for op in operators)
    if not is_own and not (case["flops"] and flops):
        return "declined", ""
    # Each further kernel may read and write the tensors again, and a sort carries indices too. Without strides, an
    # expanded tensor counts whole.
    most = case["most_bytes"] * (2 * len(steps) if len(steps) > 1 else 1) * (2 if case["name"] == "sort" else 1)
    is_expanded = is_older and re.search(r":\[[^]]*\b0\b", case["text"])
    if case["flops"] and flops not in case["flops"]:
        return "disagree", f"{flops} FLOP for {case['flops']}"
    if is_own and steps and not (case["least_bytes"] <= moved and (moved <= most or is_expanded)):
        return "disagree", f"{moved} bytes in {len(steps)} steps for {case['least_bytes']} to {case['most_bytes']}"
    return "agree", ""


def write_subset(path: Path, cases: list[tuple[Case, list[str]]]) -> None:
    """Keeps one call of each name and pair of verdicts, and more of a product."""
    groups = defaultdict(list)
    for case, verdicts in cases:
        groups[case["name"], *verdicts].append({**case, "verdicts": verdicts})
    with gzip.GzipFile(path, "wb", mtime=0) as file:
        for group in groups.values():
            group.sort(key=lambda case: (not case.get("least_bytes"), len(case["events"])))
            small = [case for case in group if len(case["events"]) < 60 and case.get("least_bytes", 0) > 16]
            small, count = small or group[:1], 4 if group[0].get("flops") else 1
            for case in small[len(small) // (2 * count) :: max(1, len(small) // count)][:count]:
                file.write(json.dumps(case, separators=(",", ":")).encode() + b"\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpclock")
    parser.add_argument("calls", type=Path, help="from record.py")
    parser.add_argument(
        "--write-subset", type=Path, metavar="FILE", help="keep a few calls of each rule, with verdicts"
    )
    options = parser.parse_args()
    with gzip.open(options.calls) as file:
        cases = [json.loads(line) for line in file]
    unreached, faults = (names := rule_names()).copy(), 0
    cases = [case for case in cases if "own_steps" not in case or case["name"] not in names]
    verdicts: list[list[str]] = [[] for _ in cases]
    for is_older in (False, True):
        counts: Counter[str] = Counter()
        for first in range(0, len(cases), BATCH):
            batch = cases[first : first + BATCH]
            for index, steps in enumerate(steps_of(options.warpclock, batch, is_older), first):
                case = cases[index]
                verdict, why = judge(case, steps, is_older)
                verdicts[index].append(verdict)
                has_rule = verdict == "disagree" or case["name"] in names
                counts[verdict if has_rule else "names" if "own_steps" in case else "have no rule"] += 1
                unreached -= {step["name"] for step in steps if verdict == "agree"}
                if verdict == "declined" and case.get("verdicts", ["", ""])[is_older] == "agree":
                    why = "it agreed when it was recorded, and is now declined"
                if why:
                    faults += 1
                    print(f"{'older ' * is_older}{case['name']}: {why}: {case['text']}")
        summary = ", ".join(f"{counts[key]} {key}" for key in ("agree", "declined", "have no rule", "disagree"))
        print(f"{'Without values and strides' if is_older else 'As recorded'}: {summary}")
        faults += counts.total() != len(cases)
    print(f"{counts['names']} operators without a rule were rightly taken as views, wrappers or kernels")
    print(
        f"{len(names) - len(unreached)} of {len(names)} rules were reached; not: {' '.join(sorted(unreached)) or '-'}"
    )
    if options.write_subset:
        pairs = zip(cases, verdicts, strict=True)
        write_subset(
            options.write_subset, [pair for pair in pairs if pair[0]["name"] in names or "own_steps" in pair[0]]
        )
    return 1 if faults or unreached else 0


if __name__ == "__main__":
    sys.exit(main())
