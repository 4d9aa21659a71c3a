"""The CUDA code of each kind of step. Steps pass values to each other in `v`, a 32-bit register for each chain."""

from collections.abc import Callable
from dataclasses import dataclass, field

from generated.features import Feature
from generated.patterns import element_indices

# %0 is a chain's value, %1 and %2 are parameters, and %3 is the value of the next chain.
INSTRUCTIONS = {
    "ffma": "fma.rn.f32 %0, %0, %1, %2;",
    "ffma_registers": "fma.rn.f32 %0, %3, %1, %0;",
    "fadd": "add.rn.f32 %0, %0, %2;",
    "fmul": "mul.rn.f32 %0, %0, %1;",
    "fmax": "max.f32 %0, %0, %2; neg.f32 %0, %0;",
    "hfma2": "fma.rn.f16x2 %0, %0, %1, %2;",
    "imad": "mad.lo.u32 %0, %0, %0, %2;",
    "imul_high": "mad.hi.u32 %0, %0, %1, %2;",
    "add_xor": "add.u32 %0, %0, %1; xor.b32 %0, %0, %2;",
    "shift": "shf.l.wrap.b32 %0, %0, %3, %1;",
    "select": "{ .reg .pred p; setp.lt.u32 p, %0, %1; selp.b32 %0, %3, %2, p; add.u32 %0, %0, %3; }",
    "popc": "popc.b32 %0, %0; xor.b32 %0, %0, %1;",
    "convert": "cvt.rn.f32.s32 %0, %0;",
    "ex2": "ex2.approx.ftz.f32 %0, %0;",
    "rsqrt": "rsqrt.approx.ftz.f32 %0, %0;",
    "sin": "sin.approx.ftz.f32 %0, %0;",
    "shuffle": "shfl.sync.bfly.b32 %0, %0, 5, 31, -1; add.rn.f32 %0, %0, %2;",
    "vote": "{ .reg .pred p; .reg .b32 t; setp.lt.u32 p, %0, %1; vote.sync.ballot.b32 t, p, -1; add.u32 %0, %0, t; }",
    "redux": "{ .reg .b32 t; redux.sync.add.u32 t, %0, -1; xor.b32 %0, %0, t; }",
}
MMA_SHAPES = {"fp16": "m16n8k16.row.col.f32.f16.f16.f32", "tf32": "m16n8k8.row.col.f32.tf32.tf32.f32"}
MMA_SHAPES |= {"bf16": "m16n8k16.row.col.f32.bf16.bf16.f32", "int8": "m16n8k32.row.col.s32.s8.s8.s32"}
ACCESS_TYPES = {1: "u8", 2: "u16", 4: "u32", 8: "v2.u32", 16: "v4.u32"}
CACHE_HINTS = {"default": "", "nc": ".nc", "cg": ".cg", "cs": ".cs"}
ATOMICS = {"add": "add.u32", "add_float": "add.f32", "max": "max.u32", "or": "or.b32"}
CONDITIONS = {
    "half_warp": "thread % 32 < 16",
    "odd_lanes": "thread % 2",
    "one_lane": "thread % 32 == 0",
    "first_warp": "thread < 32",
    "odd_warps": "thread / 32 % 2",
    "random_lanes": "pick(id + trip * 7919, 4) == 0",
    "fourth_trips": "trip % 4 == 0",
}


@dataclass
class Body:
    """A kernel as it is being written, and what it needs."""

    kernel: Feature
    buffer_bytes: list[int]
    allocated_bytes: list[int]
    shared_bytes: int = 0
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)

    def value(self, index: int) -> str:
        return f"v[{index % self.kernel['chains']}]"

    def reserve_shared(self, size_bytes: int) -> int:
        start = self.shared_bytes
        self.shared_bytes += -(-size_bytes // 128) * 128
        return start

    def declare(self, element: str, length: int, as_bits: str = "") -> str:
        """An array that lasts through the loop, and counts toward the kernel's result."""
        name = f"array{len(self.before)}"
        each = f'_Pragma("unroll") for (int i = 0; i < {length}; i++)'
        self.before.append(f"{element} {name}[{length}]; {each} {name}[i] = id * (i + 3) + zero;")
        self.after.append(f"{each} result ^= {as_bits}({name}[i]);")
        return name

    def addresses(self, step: Feature) -> list[str]:
        buffer, width = step["buffer"], step["width"]
        indices, reach = element_indices(self.kernel, step, self.buffer_bytes[buffer])
        self.allocated_bytes[buffer] = max(self.allocated_bytes[buffer], reach * width)
        return [f"buffer{buffer} + (size_t)({index}) * {width}" for index in indices]


def operands(first: int, count: int) -> str:
    names = ", ".join(f"%{first + i}" for i in range(count))
    return f"{{{names}}}" if count > 1 else names


def loads(body: Body, step: Feature, opcode: str, constraint: str, addresses: list[str], words: int) -> list[str]:
    """All are issued before any is used, unless each is `chased`: its address then waits for the one before."""
    issues = [f"unsigned x[{len(addresses)}][{words}];"]
    uses: list[str] = []
    for j, address in enumerate(addresses):
        outputs = ", ".join(f'"=r"(x[{j}][{word}])' for word in range(words))
        wait = f" + ({body.value(0)} & zero)" if step.get("chased") else ""
        issues.append(
            f'asm volatile("{opcode} {operands(0, words)}, [%{words}];" : {outputs} : "{constraint}"({address}{wait}));'
        )
        for word in range(words):
            target = body.value(0 if wait else j * words + word)
            (issues if wait else uses).append(f"{target} = add_as_floats({target}, x[{j}][{word}]);")
    return issues + uses


def stores(body: Body, opcode: str, constraint: str, addresses: list[str], words: int) -> list[str]:
    lines = []
    for j, address in enumerate(addresses):
        values = ", ".join(f'"r"({body.value(j * words + word)})' for word in range(words))
        lines.append(f'asm volatile("{opcode} [%0], {operands(1, words)};" :: "{constraint}"({address}), {values});')
    return lines


def words_of(step: Feature) -> int:
    return max(1, step["width"] // 4)


def math(body: Body, step: Feature) -> list[str]:
    """`count` instructions, spread over `ilp` chains."""
    ilp = min(step["ilp"], body.kernel["chains"])
    if step["pipe"] == "dfma":
        wide = body.declare("double", ilp, "__double2hiint")
        return [f"{wide}[{j % ilp}] = fma({wide}[{j % ilp}], wide_scale, wide_scale);" for j in range(step["count"])]
    inputs = '"r"(__float_as_uint(scale)), "r"(__float_as_uint(shift))'
    return [
        f'asm volatile("{INSTRUCTIONS[step["pipe"]]}" : "+r"(v[{j % ilp}]) : {inputs}, "r"({body.value(j % ilp + 1)}));'
        for j in range(step["count"])
    ]


def mma(body: Body, step: Feature) -> list[str]:
    sums = body.declare("unsigned", 4 * step["ilp"])
    text = f"mma.sync.aligned.{MMA_SHAPES[step['type']]} {operands(0, 4)}, {operands(4, 4)}, {operands(8, 2)}"
    lines = []
    for j in range(step["count"]):
        outputs = ", ".join(f'"+r"({sums}[{j % step["ilp"] * 4 + i}])' for i in range(4))
        inputs = ", ".join(f'"r"({body.value(i)})' for i in range(6))
        lines.append(f'asm volatile("{text}, {operands(0, 4)};" : {outputs} : {inputs});')
    return lines


def branch(body: Body, step: Feature) -> list[str]:
    """Groups of `run` threads take one of several `ways`, each with other arithmetic."""
    pipes = ("ffma", "imad", "add_xor", "fmul", "shift", "ex2", "hfma2", "fadd")
    lines = [f"switch (pick(id / {step['run']} + trip * 7919, {step['ways']})) {{"]
    for way in range(step["ways"]):
        lines += [f"case {way}:", *math(body, step | {"pipe": pipes[way % len(pipes)], "ilp": 2}), "break;"]
    return [*lines, "}"]


def load(body: Body, step: Feature) -> list[str]:
    opcode = f"ld.global{CACHE_HINTS[step['hint']]}.{ACCESS_TYPES[step['width']]}"
    return loads(body, step, opcode, "l", body.addresses(step), words_of(step))


def store(body: Body, step: Feature) -> list[str]:
    opcode = f"st.global{CACHE_HINTS[step['hint']]}.{ACCESS_TYPES[step['width']]}"
    return stores(body, opcode, "l", body.addresses(step), words_of(step))


def shared_addresses(body: Body, step: Feature) -> list[str]:
    """Lanes lie `stride` elements apart: 0 is a broadcast, and even strides make bank conflicts."""
    elements, width = 8192 // step["width"], step["width"]
    start = body.reserve_shared((elements + 32 * step["count"]) * width)
    lane = (
        f"pick(id + trip, {elements})"
        if step["stride"] == "random"
        else f"(thread * {step['stride']} + trip * 32) % {elements}"
    )
    return [f"shared_address({start} + {lane} * {width} + {j * 32 * width})" for j in range(step["count"])]


def shared_load(body: Body, step: Feature) -> list[str]:
    opcode = f"ld.volatile.shared.{ACCESS_TYPES[step['width']]}"
    return loads(body, step, opcode, "r", shared_addresses(body, step), words_of(step))


def shared_store(body: Body, step: Feature) -> list[str]:
    opcode = f"st.volatile.shared.{ACCESS_TYPES[step['width']]}"
    return stores(body, opcode, "r", shared_addresses(body, step), words_of(step))


def matrix_load(body: Body, step: Feature) -> list[str]:
    return loads(
        body, step, "ldmatrix.sync.aligned.m8n8.x4.shared.b16", "r", shared_addresses(body, step | {"width": 16}), 4
    )


def atomic(body: Body, step: Feature) -> list[str]:
    """Groups of `run` lanes update neighbouring words, at random among `words`."""
    run, space, lines = min(step["run"], step["words"]), step["space"], []
    if space == "shared":
        base, constraint = f"shared_address({body.reserve_shared(4 * step['words'])})", "r"
    else:
        base, constraint = f"buffer{step['buffer']}", "l"
        body.allocated_bytes[step["buffer"]] = max(body.allocated_bytes[step["buffer"]], 4 * step["words"])
    for j in range(step["count"]):
        word = (
            f"pick(id / {run} + (trip * {step['count']} + {j}) * 1000003, {step['words'] // run}) * {run} + id % {run}"
        )
        address, opcode = f'"{constraint}"({base} + ({word}) * 4)', f"{space}.{ATOMICS[step['operation']]}"
        if step["returns"]:
            lines.append(f'asm volatile("atom.{opcode} %0, [%1], %0;" : "+r"({body.value(j)}) : {address});')
        else:
            lines.append(f'asm volatile("red.{opcode} [%0], %1;" :: {address}, "r"({body.value(j)}));')
    return lines


def constant_load(body: Body, step: Feature) -> list[str]:
    """A warp reads `ways` different words in each access, and goes round `bytes` of constant memory."""
    count = step["count"]
    start = f"trip % {max(1, step['bytes'] // 4 // (4 * count))} * {4 * count} + thread % {step['ways']}"
    return [f"{body.value(j)} = add_as_floats({body.value(j)}, constants[{start} + {4 * j}]);" for j in range(count)]


def local_array(body: Body, step: Feature) -> list[str]:
    """An array that is indexed at run time, and so lies in local memory."""
    name, key = body.declare("unsigned", step["words"]), "trip + zero" + (" + id * 31" if step["scattered"] else "")
    return [f"{body.value(j)} += {name}[({key} + {5 * j}) % {step['words']}]++;" for j in range(step["count"])]


def barrier(body: Body, step: Feature) -> list[str]:
    return [{"block": "__syncthreads();", "fence": "__threadfence();"}[step["scope"]]]


def async_copy(body: Body, step: Feature) -> list[str]:
    """A pipeline of `stages` tiles in shared memory, of which the oldest is read."""
    width, stages, row_bytes = step["width"], step["stages"], body.kernel["block"] * step["width"]
    start = body.reserve_shared(stages * step["count"] * row_bytes)

    def slot(trip: str, j: int) -> str:
        stage = f"{trip} % {stages} * {step['count'] * row_bytes}"
        return f"shared_address({start + j * row_bytes} + {stage} + thread * {width})"

    opcode = f"cp.async.{'cg' if width == 16 else 'ca'}.shared.global"
    lines = [
        f'asm volatile("{opcode} [%0], [%1], {width};" :: "r"({slot("trip", j)}), "l"({address}));'
        for j, address in enumerate(body.addresses(step))
    ]
    lines.append(f'asm volatile("cp.async.commit_group; cp.async.wait_group {stages - 1};" ::: "memory");')
    lines += ["__syncthreads();"] * step["barrier"]
    body.after.append('asm volatile("cp.async.wait_all;" ::: "memory");')
    oldest = [slot("(trip + 1)", j) for j in range(step["count"])]
    return lines + loads(body, step, f"ld.volatile.shared.{ACCESS_TYPES[width]}", "r", oldest, words_of(step))


def bulk_copy(body: Body, step: Feature) -> list[str]:
    """One thread copies a tile of `bytes`, and the block waits for it at an mbarrier."""
    size, buffer = step["bytes"], step["buffer"]
    tile, flag = (f"shared_address({body.reserve_shared(each)})" for each in (size, 8))
    tiles = max(1, body.buffer_bytes[buffer] // size)
    body.allocated_bytes[buffer] = max(body.allocated_bytes[buffer], tiles * size)
    start = f'asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async;" :: "r"({flag}) : "memory");'
    body.before.append(f"if (thread == 0) {start} __syncthreads();")
    source = f"buffer{buffer} + (size_t)((trip * {body.kernel['grid']} + block) % {tiles}) * {size}"
    return [
        f"if (thread == 0) start_bulk_copy({tile}, {source}, {size}, {flag});",
        f"wait_for_phase({flag}, trip % 2);",
        *loads(body, step, "ld.volatile.shared.u32", "r", [f"{tile} + thread * 4 % {size}"], 1),
        "__syncthreads();",
    ]


STEPS: dict[str, Callable[[Body, Feature], list[str]]] = {
    step.__name__: step
    for step in (math, mma, branch, load, store, shared_load, shared_store, matrix_load, atomic, constant_load)
    + (local_array, barrier, async_copy, bulk_copy)
}


def needs_all_threads(step: Feature) -> bool:
    """Such a step may have no condition, and needs whole warps that all make the same number of trips."""
    return step["kind"] in ("mma", "matrix_load", "barrier", "async_copy", "bulk_copy") or step.get("pipe") in (
        "shuffle",
        "vote",
        "redux",
    )


def step_lines(body: Body, step: Feature) -> list[str]:
    opening = f"if ({CONDITIONS[step['when']]}) {{" if "when" in step else "{"
    return [opening, *(f"    {line}" for line in STEPS[step["kind"]](body, step)), "}"]
