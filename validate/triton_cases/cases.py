"""Draws a case from its seed: a kernel, a problem for it, and tuning options. It needs neither PyTorch nor Triton."""

from collections.abc import Callable

from sampling.draws import Draws

Case = dict[str, int | str]
OPTIONS_PER_PROBLEM = 8
PARTS = 4
FIRST_SMALL_SEED = 1_000_000  # from here on, each seed has a problem of its own, small enough to emulate in seconds
MOST_SHARED_BYTES = 200 << 10
TYPE_BYTES = {"fp16": 2, "bf16": 2, "fp32": 4, "tf32": 4, "e4m3": 1, "e5m2": 1, "int8": 1}


def problem_of(seed: int) -> int:
    """Eight seeds that are all in the same part share a problem, so that its options can be ranked."""
    return seed if seed >= FIRST_SMALL_SEED else seed // (OPTIONS_PER_PROBLEM * PARTS) * PARTS + seed % PARTS


def tiles(options: Draws, dtype: str) -> Case:
    """Those that need too much shared memory, or more than 128 registers a thread for their sums, are drawn again."""
    while True:
        m, n, k = options.power_of_two(32, 256), options.power_of_two(32, 256), options.power_of_two(32, 128)
        warps, stages = options.weighted({2: 1, 4: 4, 8: 3}), options.between(2, 5)
        sums = m * n // (32 * warps)
        if stages * (m + n) * k * TYPE_BYTES[dtype] <= MOST_SHARED_BYTES and 8 <= sums <= (
            64 if dtype == "fp32" else 128
        ):
            return {"tile_m": m, "tile_n": n, "tile_k": k, "warps": warps, "stages": stages}


def product_problem(problem: Draws, is_small: bool, types: dict[str, int]) -> Case:
    least, most = (96, 768) if is_small else (256, 6144)
    dtype, multiple = problem.weighted(types), problem.weighted({16: 1, 128: 2})
    sizes: Case = {side: problem.size(least, most // (2 if dtype == "fp32" else 1), multiple) for side in "mnk"}
    return {"dtype": dtype, **sizes, "transposed_b": int(TYPE_BYTES[dtype] == 1 or problem.chance(0.5))}


def product(problem: Draws, options: Draws, is_small: bool) -> Case:
    types = {"fp16": 5, "bf16": 4, "tf32": 2, "fp32": 1, "e4m3": 2, "e5m2": 1, "int8": 1}
    case = product_problem(problem, is_small, types)
    case |= {"transposed_a": int(TYPE_BYTES[str(case["dtype"])] == 2 and problem.chance(0.25))}
    case |= {"epilogue": problem.weighted({"none": 3, "bias_relu": 1, "split": 1})}
    splits = options.power_of_two(2, 4) if case["epilogue"] == "split" else 1
    return case | tiles(options, str(case["dtype"])) | {"group": options.one_of([1, 4, 8]), "splits": splits}


def tma_product(problem: Draws, options: Draws, is_small: bool) -> Case:
    case = product_problem(problem, is_small, {"fp16": 4, "bf16": 3, "tf32": 1, "e4m3": 2})
    case |= {"maps": problem.one_of(["host", "device"])}
    tuning = tiles(options, str(case["dtype"])) | {"group": options.one_of([1, 8]), "persistent": options.between(0, 1)}
    can_specialize = tuning["warps"] == 4 and tuning["tile_m"] == 128 and TYPE_BYTES[str(case["dtype"])] == 2
    return case | tuning | {"specialized": int(can_specialize and case["maps"] == "device" and options.chance(0.8))}


def attention(problem: Draws, options: Draws, is_small: bool) -> Case:
    tokens = problem.size(128, 512, 128) if is_small else problem.size(256, 4096, 128)
    heads = problem.size(1, 6) if is_small else problem.size(8192, 98304) // tokens
    tile_m, width = options.one_of([64, 128]), problem.weighted({32: 1, 64: 3, 128: 3})
    return {
        "dtype": problem.one_of(["fp16", "bf16"]),
        "heads": heads,
        "tokens": tokens,
        "width": width,
        "causal": problem.between(0, 1),
        "maps": problem.weighted({"none": 2, "device": 1}),
        "tile_m": tile_m,
        "tile_n": options.power_of_two(32, tile_m),
        "warps": options.one_of([4, 8]) if tile_m == 128 else 4,
        "stages": options.between(1, 3),
    }


def rows(problem: Draws, options: Draws, is_small: bool) -> Case:
    """A block holds a whole row."""
    width = problem.size(128, 8192, problem.weighted({1: 1, 16: 1, 128: 3}))
    elements = problem.size(2e4, 6e5) if is_small else problem.size(2e5, 5e7)
    warps = options.power_of_two(max(1, min(8, width // 1024)), 16)
    dtype = problem.one_of(["fp16", "bf16", "fp32"])
    return {"dtype": dtype, "rows": max(1, elements // width), "width": width, "warps": warps}


def slices(problem: Draws, options: Draws, is_small: bool) -> Case:
    """A block takes a tile of the rows at a time."""
    case = rows(problem, options, is_small) | {"warps": options.power_of_two(2, 8)}
    return case | {
        "tile_m": options.power_of_two(1, 32),
        "tile_n": options.power_of_two(64, 256),
        "stages": options.between(1, 3),
    }


KERNELS: dict[str, tuple[int, Callable[[Draws, Draws, bool], Case]]] = {
    "product": (7, product),
    "tma_product": (6, tma_product),
    "attention": (5, attention),
    "softmax": (1, rows),
    "layer_norm": (1, rows),
    "layer_norm_backward": (1, rows),
    "prefix_sums": (1, rows),
    "cross_entropy": (1, slices),
    "gelu_dropout": (1, slices),
    "transpose": (1, slices),
    "quantized_gemv": (1, slices),
}


def case_of(seed: int) -> Case:
    """The first small seeds take each kernel in turn."""
    problem, turn = Draws(2 * problem_of(seed)), seed - FIRST_SMALL_SEED
    kernel = problem.weighted({name: weight for name, (weight, _) in KERNELS.items()})
    kernel = list(KERNELS)[turn] if 0 <= turn < len(KERNELS) else kernel
    case: Case = {"problem": problem_of(seed), "kernel": kernel}
    return case | KERNELS[kernel][1](problem, Draws(2 * seed + 1), turn >= 0)
