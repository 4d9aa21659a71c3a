"""Access patterns: which element of a buffer a thread takes in each access of a step.

The expressions use `thread`, `block` and `trip`. A block's turn is one trip of its loop, and the turns wrap around the
buffer. Each pattern also gives the number of elements that it can reach, which sizes the allocation.
"""

from generated.features import Feature


def element_indices(kernel: Feature, step: Feature, buffer_bytes: int) -> tuple[list[str], int]:
    threads, count, pattern = kernel["block"], step["count"], step["pattern"]
    elements = max(1, buffer_bytes // step["width"])
    stride, offset = step.get("stride", 1), step.get("offset", 0)
    turn = f"(block * {kernel['trips']} + trip)" if pattern == "tiles" else f"(trip * {kernel['grid']} + block)"
    places = [f"({turn} * {count * threads} + {j * threads} + thread)" for j in range(count)]

    if pattern == "random":  # runs of neighbouring lanes
        run = step["run"]
        runs = max(1, elements // run)
        return [f"pick({place} / {run}, {runs}) * {run} + thread % {run}" for place in places], runs * run
    if pattern == "columns":  # down the columns of a matrix whose rows are `pitch` long
        pitch = step["pitch"]
        rows = max(1, elements // pitch)
        return [f"{place} % {rows} * {pitch} + {place} / {rows} % {pitch}" for place in places], rows * pitch

    # The others take a chunk in each turn. This gives its length, a thread's place in it, and each access's offset.
    chunk, lane, offsets = count * threads * stride, f"thread * {stride}", [j * threads * stride for j in range(count)]
    if pattern == "rows":  # a thread's accesses are neighbours
        chunk, lane, offsets = count * threads, f"thread * {count}", list(range(count))
    elif pattern == "stencil":  # three neighbours in each of several rows
        chunk, lane, offsets = threads, "thread", [j % 3 + j // 3 * step["pitch"] for j in range(count)]
    elif pattern == "broadcast":  # one element for a whole warp
        warps = -(-threads // 32)
        chunk, lane, offsets = count * warps, f"thread / 32 * {count}", list(range(count))
    elif pattern == "common":  # every block reads the same
        turn = "trip"
    elif pattern == "window":  # each block goes round a part of its own
        length = max(1, step["window_bytes"] // step["width"] // chunk)
        turn = f"(block * {length} + trip % {length})"
    elif pattern not in ("stream", "tiles"):
        raise ValueError(f"there is no pattern '{pattern}'")
    chunks = max(1, elements // chunk)
    start = f"(size_t)({turn} % {chunks} * {chunk} + {lane})"
    return [f"{start} + {each + offset}" for each in offsets], chunks * chunk + max(offsets) + offset
