"""Writes made-up profiles for tests/e2e/profiles.sh. Usage: invent.py KIND ARGUMENTS... > profile.json"""

import json
import random
import sys

H100 = {"id": 0, "name": "NVIDIA H100 80GB HBM3"}


class Profile:
    def __init__(self):
        self.events = []
        self.now = 100

    def add(self, category, name, duration, args, thread=1, start=None):
        start = self.now if start is None else start
        self.events.append(dict(ph="X", cat=category, name=name, pid=1, tid=thread, ts=start, dur=duration, args=args))

    def call(self, name, *shapes, external_id=0, dtype="c10::BFloat16", category="cpu_op", duration=50):
        args = {"External id": external_id, "Input Dims": shapes, "Input type": [dtype] * len(shapes)}
        self.add(category, name, duration, args)

    def dump(self, devices):
        json.dump({"deviceProperties": devices, "traceEvents": self.events}, sys.stdout)


def links(seed):
    """Kernels linked in every way that PyTorch has used. Those of `aten::mm` take a whole number of milliseconds."""
    rng = random.Random(int(seed))
    profile = Profile()
    is_old = rng.random() < 0.3
    operator, runtime, kernel = ("Operator", "Runtime", "Kernel") if is_old else ("cpu_op", "cuda_runtime", "kernel")
    id_key = "external id" if is_old else "External id"
    for number in range(1, 40):
        owner = rng.choice(["aten::mm", "aten::mm", "custom::kernel", "graph", "bare", "host"])
        link = rng.choice(["id", "id without call", "correlation", "repeated correlation"])
        correlation = rng.randrange(1, 40) + 40 * number  # so that it can equal another operator's id
        ids = {"correlation": correlation}
        if owner not in ("graph", "bare"):
            profile.call(
                "aten::mm" if owner == "host" else owner,
                [512, 512],
                [512, 512],
                external_id=41 * number,
                category=operator,
            )
            ids |= {id_key: 41 * number} if link.startswith("id") else {}
        if link == "repeated correlation":
            ids[id_key] = correlation
        if owner != "host":
            if link != "id without call" or id_key not in ids:
                name = "cudaGraphLaunch" if owner == "graph" else "cudaLaunchKernel"
                profile.add(runtime, name, 5, ids, start=profile.now + 10)
            for _ in range(rng.randint(1, 3)):
                duration = 1000 * rng.randint(1, 9) if owner == "aten::mm" else rng.randint(10, 900)
                name = "product" if owner == "aten::mm" else "other"
                profile.add(kernel, name, duration, ids, thread=7, start=profile.now * 300)
        profile.now += 100
    rng.shuffle(profile.events)
    profile.dump([H100])


def decoder(layers, tokens, entry):
    """A 7B-like decoder whose layers hold 403 MB each, run once for each token."""
    profile = Profile()
    layer = [(4096, 4096)] * 4 + [(4096, 16384), (16384, 4096)]
    for _ in range(int(tokens)):
        if entry == "embedding":
            profile.add(
                "cpu_op",
                "aten::embedding",
                50,
                {
                    "Input Dims": [[32000, 4096], [1, 1], [], [], []],
                    "Input type": ["c10::BFloat16", "long int", "Scalar", "Scalar", "Scalar"],
                },
            )
            profile.now += 100
        for inputs, outputs in [*layer * int(layers), (4096, 32000)]:
            profile.call("aten::mm", [1, inputs], [inputs, outputs])
            profile.now += 100
    profile.dump([])


def unknown(elements, cpu_us):
    """A product, and an operator without a rule."""
    profile = Profile()
    profile.call("aten::mm", [4096, 4096], [4096, 4096], duration=1000)
    profile.now += 2000
    profile.call("custom::mystery", [int(elements)], duration=int(cpu_us))
    profile.dump([])


if __name__ == "__main__":
    {"links": links, "decoder": decoder, "unknown": unknown}[sys.argv[1]](*sys.argv[2:])
