"""From a seed to a case's features. Measured cases must stay as they are: draw anything new for other seeds only."""

from typing import NamedTuple

from generated.features import Feature
from generated.source import BUFFERS, program_of
from generated.steps import CONDITIONS, MMA_SHAPES, needs_all_threads
from sampling.draws import Draws

KIB, MIB = 1 << 10, 1 << 20
# Sizes are drawn around those of Hopper.
SMS, MOST_SHARED_BYTES = 132, 227 * KIB
MOST_SECTORS, MOST_CYCLES = 12_000_000, 1_000_000

PIPES = {"ffma": 8, "ffma_registers": 3, "fadd": 2, "fmul": 1, "fmax": 1, "hfma2": 2, "dfma": 4, "imad": 3}
PIPES |= {"imul_high": 1, "add_xor": 3, "shift": 1, "select": 1, "popc": 1, "convert": 1, "ex2": 2, "rsqrt": 1}
PIPES |= {"sin": 1, "shuffle": 3, "vote": 1, "redux": 1}
ANY_STEP = {"math": 10, "mma": 2, "branch": 2, "load": 8, "store": 4, "shared_load": 3, "shared_store": 2}
ANY_STEP |= {"matrix_load": 1, "atomic": 2, "constant_load": 1, "local_array": 1, "barrier": 3, "async_copy": 2}
ANY_STEP |= {"bulk_copy": 1}
# A theme's weight, the steps that it starts with, and those that may follow.
THEMES: dict[str, tuple[int, tuple[str, ...], dict[str, int]]] = {
    "arithmetic": (4, (), {"math": 8, "mma": 2, "branch": 2, "constant_load": 1}),
    "read": (3, ("load",), {"load": 2, "math": 3}),
    "stream": (5, ("load", "store"), {"load": 2, "math": 4, "store": 1}),
    "latency": (2, ("load",), {"math": 3, "shared_load": 1, "barrier": 1}),
    "shared": (2, ("shared_store", "barrier", "shared_load"), {"math": 3, "load": 2, "shared_load": 1, "store": 1}),
    "pipeline": (2, ("async_copy",), {"mma": 3, "matrix_load": 2, "math": 2, "shared_load": 1, "store": 1}),
    "atomics": (1, ("atomic",), {"load": 2, "math": 2, "barrier": 1}),
    "mixed": (6, (), ANY_STEP),
}


def working_set_bytes(draws: Draws) -> int:
    """Within L1, between L1 and L2, near half of L2 or all of it, or beyond."""
    ranges = {(4 * KIB, 512 * KIB): 3, (512 * KIB, 8 * MIB): 3, (8 * MIB, 36 * MIB): 6, (36 * MIB, 72 * MIB): 3}
    least, most = draws.weighted(ranges | {(72 * MIB, 160 * MIB): 1})
    return draws.power_of_two(least, most) if draws.chance(0.15) else draws.size(least, most, 4 * KIB)


def access(draws: Draws, buffer: int, is_load: bool) -> Feature:
    patterns = {"stream": 10, "tiles": 4, "rows": 2, "columns": 1, "random": 4, "window": 1}
    pattern = draws.weighted(patterns | ({"window": 3, "stencil": 3, "common": 2, "broadcast": 1} if is_load else {}))
    step: Feature = {"buffer": buffer, "pattern": pattern, "width": draws.weighted({1: 1, 2: 1, 4: 8, 8: 3, 16: 7})}
    step["count"] = draws.one_of((3, 6, 9) if pattern == "stencil" else (1, 1, 2, 2, 3, 4, 4, 8))
    if pattern in ("stream", "tiles") and draws.chance(0.2):
        step["stride"] = draws.one_of((2, 2, 3, 4, 8, 16, 17, 32, 64))
    if pattern in ("stream", "tiles") and draws.chance(0.15):
        step["offset"] = draws.between(1, 7)
    if pattern in ("columns", "stencil"):
        step["pitch"] = draws.one_of((draws.power_of_two(128, 8192), draws.size(100, 8192)))
    if pattern == "random":
        step["run"] = draws.one_of((1, 1, 2, 4, 8, 32, 32))
    if pattern == "window":
        step["window_bytes"] = draws.size(4 * KIB, 384 * KIB, KIB)
    return step


def atomic_settings(draws: Draws, target: int) -> Feature:
    """Adding floats in shared memory is a loop whose length depends on the data, so it is left out."""
    if draws.chance(0.35):
        place = {
            "space": "shared",
            "words": draws.power_of_two(1, 4096),
            "operation": draws.one_of(("add", "max", "or")),
        }
    else:
        place = {"space": "global", "buffer": target, "words": draws.power_of_two(1, 16 * MIB)}
        place["operation"] = draws.one_of(("add", "add", "add_float", "add_float", "max"))
    return place | {"run": draws.one_of((1, 1, 8, 32)), "count": draws.size(1, 4), "returns": int(draws.chance(0.3))}


def step_settings(draws: Draws, kind: str, source: int, target: int) -> Feature:
    """A kernel mostly reads its `source` buffer and writes its `target`."""
    source, target = (draws.between(0, BUFFERS - 1) if draws.chance(0.2) else usual for usual in (source, target))
    match kind:
        case "math":
            return {"pipe": draws.weighted(PIPES), "count": draws.size(1, 96), "ilp": draws.power_of_two(1, 8)}
        case "mma":
            return {
                "type": draws.one_of(sorted(MMA_SHAPES)),
                "count": draws.size(1, 32),
                "ilp": draws.power_of_two(1, 8),
            }
        case "branch":
            return {"ways": draws.size(2, 8), "run": draws.one_of((1, 1, 8, 32)), "count": draws.size(2, 32)}
        case "load":
            hint = draws.weighted({"default": 6, "nc": 5, "cg": 1, "cs": 1})
            return access(draws, source, True) | {"hint": hint, "chased": int(draws.chance(0.08))}
        case "store":
            return access(draws, target, False) | {"hint": draws.weighted({"default": 10, "cg": 1, "cs": 1})}
        case "shared_load" | "shared_store":
            stride = draws.one_of((1, 1, 1, 1, 1, 0, 2, 3, 4, 8, 32, "random"))
            step = {"width": draws.one_of((2, 4, 4, 4, 8, 16, 16)), "stride": stride, "count": draws.size(1, 16)}
            return step | ({"chased": int(draws.chance(0.15))} if kind == "shared_load" else {})
        case "matrix_load":
            return {"stride": draws.one_of((1, 1, 1, 2, 8, 9)), "count": draws.size(1, 8)}
        case "atomic":
            return atomic_settings(draws, target)
        case "constant_load":
            return {
                "bytes": draws.size(128, 60 * KIB, 64),
                "ways": draws.one_of((1, 1, 1, 2, 4)),
                "count": draws.size(1, 16),
            }
        case "local_array":
            return {"words": draws.power_of_two(8, 128), "scattered": draws.between(0, 1), "count": draws.size(1, 4)}
        case "barrier":
            return {"scope": draws.weighted({"block": 12, "fence": 1})}
        case "async_copy":
            step = access(draws, source, True) | {"width": draws.one_of((4, 8, 16, 16, 16))}
            return step | {"stages": draws.between(1, 4), "barrier": int(draws.chance(0.7))}
    return {"buffer": source, "bytes": draws.size(512, 32 * KIB, 128)}


class Cost(NamedTuple):
    """A rough guess at one warp's trip. It only keeps cases to a useful size, and changing it changes the cases."""

    instructions: float
    sectors: float
    cycles: float


def step_cost(step: Feature, warps: int) -> Cost:
    kind, count = step["kind"], step.get("count", 1)
    if "pattern" in step:
        spacing = {"random": 32 / step.get("run", 1), "columns": 32, "rows": count * step["width"]}
        lane_bytes = max(spacing.get(step["pattern"], 0), step["width"] * step.get("stride", 1))
        sectors = 1 if step["pattern"] == "broadcast" else min(32, lane_bytes)
        each = (10 if step["pattern"] in ("random", "columns") else 2) + step["width"] / 4
        return Cost(8 + count * each, count * sectors, 800 * (count if step.get("chased") else 1))
    if kind == "atomic":
        # Updates of one word take turns, which counts here as more traffic.
        contention = max(1, 64 / step["words"]) if step["space"] == "global" else 0.25
        return Cost(10 * count, count * 128 / min(8, step["run"]) * contention, 800 * count)
    if kind == "bulk_copy":
        return Cost(20, step["bytes"] / 32 / warps, 1500)
    if kind == "local_array":
        return Cost(6 * count, count * (64 if step["scattered"] else 8), 100 * count)
    if kind == "barrier":
        return Cost(1, 0, 1000 if step["scope"] == "fence" else 40)
    each = {"math": 1.5, "mma": 8, "branch": 2 * step.get("ways", 1)}.get(kind, 6)
    return Cost(count * each, 0, count * each * 8)


def launch_shape(draws: Draws, theme: str, steps: list[Feature]) -> Feature:
    block = draws.weighted({32: 2, 64: 2, 96: 1, 128: 6, 192: 1, 256: 8, 384: 1, 512: 3, 768: 1, 1024: 2})
    has_loose_threads = not any(needs_all_threads(step) for step in steps)
    if has_loose_threads and draws.chance(0.05):
        block = draws.size(8, 1000)
    grids = (draws.size(1, SMS), SMS * draws.size(1, 16), draws.size(SMS, 16 * SMS), draws.size(8 * SMS, 100000))
    grid = grids[draws.weighted({0: 6, 1: 2, 2: 2} if theme == "latency" else {0: 2, 1: 4, 2: 6, 3: 6})]
    kernel: Feature = {"kind": "kernel", "theme": theme, "grid": grid, "block": block, "trips": 1}
    kernel |= {"unroll": draws.one_of((1, 1, 2, 4)), "chains": draws.one_of((1, 2, 4, 4, 8, 8, 16))}
    kernel["live"] = draws.size(8, 160) if draws.chance(0.15) else 0
    fitting_registers = min(255, 65536 // (-(-block // 128) * 128) // 8 * 8)
    kernel["max_registers"] = min(fitting_registers, draws.weighted({255: 8, 128: 1, 64: 1, 40: 1, 32: 1}))
    if draws.chance(0.2):
        kernel["shared_bytes"] = draws.size(4 * KIB, MOST_SHARED_BYTES, KIB)
    if draws.chance(0.1):
        kernel["uneven"] = draws.one_of(("blocks", "warps", "lanes") if has_loose_threads else ("blocks",))
    if draws.chance(0.08):
        kernel["reversed"] = 1
    return kernel


def set_length(draws: Draws, kernel: Feature, steps: list[Feature], buffer_bytes: list[int], launches: int) -> None:
    """Chooses the trips, and may shrink the grid. Most kernels go through their first buffer once or a few times."""
    warps = -(-kernel["block"] // 32)
    instructions, sectors, cycles = map(sum, zip(*(step_cost(step, warps) for step in steps), strict=True))
    instructions += 4 + kernel["live"]
    spilled = max(0, kernel["live"] + kernel["chains"] + 16 - kernel["max_registers"])
    most_instructions = draws.weighted({20_000_000: 3, 60_000_000: 1}) / launches
    most_sectors = MOST_SECTORS / min(2, launches)
    most_turns = min(most_instructions / instructions, most_sectors / max(1, sectors + 8 * spilled)) / warps
    lead = next((step for step in steps if "pattern" in step), None)
    if lead and lead["pattern"] not in ("window", "common", "broadcast") and draws.chance(0.8):
        accesses = 1 if lead["pattern"] == "stencil" else lead["count"] * lead.get("stride", 1)
        turns = buffer_bytes[lead["buffer"]] / (kernel["block"] * accesses * lead["width"])
        turns *= draws.one_of((1, 1, 1, 2, 4)) if turns > 4 * SMS else draws.size(1, 256)
    else:
        turns = most_turns / draws.one_of((1, 1, 2, 4, draws.size(4, 256)))
    turns = max(1, min(turns, most_turns))
    start_instructions = (
        24
        + 2 * (kernel["chains"] + kernel["live"])
        + sum(4 * step["words"] for step in steps if step["kind"] == "local_array")
    )
    kernel["grid"] = max(1, int(min(kernel["grid"], turns, most_instructions / warps / start_instructions)))
    waves = -(-kernel["grid"] * warps // (32 * SMS))
    most_cycles = MOST_CYCLES / launches / draws.one_of((1, 4, 16) if kernel["grid"] < SMS else (1,))
    kernel["trips"] = max(1, round(min(turns / kernel["grid"], most_cycles / waves / max(cycles, 4 * instructions))))


def draw_kernel(draws: Draws, index: int, buffer_bytes: list[int], launches: int) -> list[Feature]:
    """In a program, each kernel reads what the one before wrote."""
    themes = {name: weight for name, (weight, _, _) in THEMES.items()}
    theme = draws.weighted(themes | ({"stream": 30} if launches > 1 else {}))
    _, first, others = THEMES[theme]
    kinds = list(first)
    for _ in range(draws.between(2, 7) if theme == "mixed" else draws.between(0 if first else 1, 3)):
        kinds.insert(draws.between(min(1, len(kinds)), len(kinds)), draws.weighted(others))
    source, target = index % BUFFERS, (index + 1) % BUFFERS
    steps: list[Feature] = [{"kind": kind} | step_settings(draws, kind, source, target) for kind in kinds]
    if theme == "latency":
        steps[0]["chased"] = 1
    for step in steps:
        if not needs_all_threads(step) and draws.chance(0.1):
            step["when"] = draws.one_of(sorted(CONDITIONS))
    kernel = launch_shape(draws, theme, steps)
    set_length(draws, kernel, steps, buffer_bytes, launches)
    return [kernel, *steps]


def features_of(seed: int) -> list[Feature]:
    draws = Draws(seed)
    while True:
        usual_bytes = working_set_bytes(draws)
        buffer_bytes = [usual_bytes if draws.chance(0.7) else working_set_bytes(draws) for _ in range(BUFFERS)]
        kernels, rounds = draws.weighted({(1, 1): 30, (1, 3): 1, (2, 1): 4, (2, 2): 2, (3, 1): 2, (3, 2): 1})
        features: list[Feature] = [{"kind": "buffer", "bytes": size} for size in buffer_bytes]
        features.append({"kind": "program", "rounds": rounds})
        for index in range(kernels):
            features += draw_kernel(draws, index, buffer_bytes, kernels * rounds)
        if all(launch.shared_bytes <= MOST_SHARED_BYTES for launch in program_of(features).launches):
            return features
