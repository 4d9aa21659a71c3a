"""Records PyTorch's operator samples under its profiler, each beside the work and bytes that it must have.

The samples of `op_db` and `module_db` run in every type, contiguous and not, forwards and backwards. Each different
call that reaches the dispatcher is then run alone under the profiler. compare.py reads the result.
"""

# PyTorch's operators take and give any values.
# ruff: noqa: ANN401
import argparse
import contextlib
import dataclasses
import functools
import gzip
import json
import random
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import layers
import schemas
import torch
from layers import Case
from oracle import expect, short_name, tensors_in
from torch._subclasses import FakeTensorMode
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.common_modules import module_db
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map

MAX_ELEMENTS = 1 << 20
KEPT_ARGS = ("Input Dims", "Input type", "Input Strides", "Concrete Inputs", "Sequence number")

# Fake tensors leave these without the children that do their work, so they are recorded that way too.
COMPOSITES = {"_to_copy", "clone", "stack", "repeat", "constant_pad_nd", "select_scatter", "slice_scatter"}
COMPOSITES |= {f"{fill}{like}" for fill in ("zeros", "ones", "full", "rand", "randn") for like in ("", "_like")}
COMPOSITES |= {"new_zeros", "new_ones", "new_full"}


def describe(value: Any) -> Any:
    if not isinstance(value, torch.Tensor):
        return value
    if value.is_nested or value.layout != torch.strided:
        return f"{value.dtype} {value.layout} of {value.numel()}"
    return f"{value.dtype}{list(value.shape)}:{list(value.stride())}"


def run_and_use(operator: Any, args: Any, kwargs: Any) -> None:
    """A profile records no results, but in a program another operator takes them. A program's convolution also has
    a caller, whose name says whether it is transposed."""
    if operator == torch.ops.aten.convolution.default and args[6]:
        operator = getattr(torch, f"conv_transpose{args[1].dim() - 2}d")
        args = [*args[:5], args[7], args[8], args[5]]
    for result in tensors_in(operator(*args, **kwargs)):
        result.detach()


class Collector(TorchDispatchMode):
    """Keeps up to `most` different calls of each overload and set of types."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self.most = most
        self.seen: set[str] = set()
        self.counts: Counter[object] = Counter()
        self.cases: list[Case] = []
        self.fake_mode = FakeTensorMode()

    def __torch_dispatch__(self, operator: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        tensors = tensors_in((args, kwargs))
        kind = (operator, *((tensor.dtype, tensor.layout) for tensor in tensors[:3]))
        is_view = operator.is_view or torch.Tag.inplace_view in operator.tags
        is_layer = "scaled_dot_product" in operator.__name__ or "rnn_layer" in operator.__name__  # see layers.py
        if (
            is_view
            or is_layer
            or self.counts[kind] >= self.most
            or any(tensor.numel() > MAX_ELEMENTS for tensor in tensors)
        ):
            return operator(*args, **kwargs)
        text = f"{operator} {tree_map(describe, args)} {tree_map(describe, kwargs)}".replace("torch.", "")
        result = operator(*args, **kwargs)
        if text not in self.seen:
            self.seen.add(text)
            self.counts[kind] += 1
            expected = dataclasses.replace(expect(operator, args, kwargs, result), text=text[:300])
            self.cases.append((functools.partial(run_and_use, operator, args, kwargs), expected))
            if short_name(operator) in COMPOSITES and self.counts[kind] <= 2:
                call = functools.partial(self.run_fake, operator, args, kwargs)
                self.cases.append((call, dataclasses.replace(expected, text="fake " + expected.text)))
        return result

    def run_fake(self, operator: Any, args: Any, kwargs: Any) -> None:
        def make_fake(value: Any) -> Any:
            if not isinstance(value, torch.Tensor):
                return value
            return torch.empty_strided(value.shape, value.stride(), dtype=value.dtype)

        with self.fake_mode:
            run_and_use(operator, tree_map(make_fake, args), kwargs)


def run_both_passes(collector: Collector, function: Any, args: Any, kwargs: Any) -> None:
    # A sample may not support a layout or a gradient. The calls that did succeed still count.
    with contextlib.suppress(Exception), collector:
        results = [result for result in tensors_in(function(*args, **kwargs)) if result.requires_grad]
        if results:
            torch.autograd.backward(results, [torch.ones_like(result) for result in results])


def drawn(samples: Any, count: int, draw: random.Random) -> list[Any]:
    samples = list(samples)
    return draw.sample(samples, min(count, len(samples)))


def operator_cases(collector: Collector, info: Any, count: int, draw: random.Random) -> None:
    for dtype in sorted(info.supported_dtypes("cpu"), key=str):
        with_gradient = info.supports_autograd and dtype in info.supported_backward_dtypes("cpu")
        samples = info.sample_inputs("cpu", dtype, requires_grad=with_gradient and dtype.itemsize > 1)
        for sample in drawn(samples, count * (4 if dtype == torch.float32 else 1), draw):
            with contextlib.suppress(Exception):
                sample = sample.noncontiguous() if draw.random() < 0.4 else sample
            in_place = info.inplace_variant if not with_gradient and draw.random() < 0.3 else None
            run_both_passes(collector, in_place or info.op, (sample.input, *sample.args), sample.kwargs)
    for layout in (torch.sparse_coo, torch.sparse_csr):
        if info.supports_sparse_layout(layout):
            with contextlib.suppress(Exception):
                for sample in drawn(info.sample_inputs_sparse(layout, "cpu", torch.float32), count, draw):
                    run_both_passes(collector, info.op, (sample.input, *sample.args), sample.kwargs)


def module_cases(collector: Collector, info: Any, count: int, draw: random.Random) -> None:
    for is_training in (False, True):
        samples = info.module_inputs_func(info, "cpu", torch.float32, is_training, is_training)
        for sample in drawn(samples, count, draw):
            module = info.module_cls(*sample.constructor_input.args, **sample.constructor_input.kwargs)
            given = sample.forward_input
            run_both_passes(collector, module.train(is_training), given.args, given.kwargs)


def other_cases(collector: Collector) -> None:
    """What no sample calls directly."""
    aten, x, whole, channels = torch.ops.aten, torch.randn(4, 6, 10), torch.arange(24), torch.ones(6)
    table, lengths = torch.randn(30, 8), torch.ones(4, 1, 1, requires_grad=True)
    convolution = (x, torch.randn(5, 6, 3), None, [2], [1], [1], False, [0], 1, False, False, True, True)
    calls: list[tuple[Any, ...]] = [
        (aten.__lshift__, whole, 2),
        (aten.__rshift__, whole, whole),
        (aten._assert_async, torch.ones(1)),
        (aten._convolution, *convolution),
        (aten._embedding_bag_forward_only, table, whole, whole[::4]),
        (aten._native_batch_norm_legit_no_training, x, channels, channels, channels, channels, 0.1, 1e-5),
        (aten._weight_norm_interface, x.clone().requires_grad_(), lengths),
        (aten.native_dropout, x, 0.5, True),
        (aten.rand_like, x),
        (aten.random_, whole.clone(), 5),
    ]
    for function, *args in calls:
        run_both_passes(collector, function, args, {})
    with torch.inference_mode():
        run_both_passes(collector, aten.max_pool1d, (x, [3], [2]), {})


def batches(count: int, most: int) -> Iterator[list[Case]]:
    yield list(layers.cases(3 * count))
    collector, draw = Collector(most), random.Random(0)
    other_cases(collector)
    infos: list[tuple[Callable[..., None], Any]] = [(operator_cases, info) for info in op_db]
    for collect, info in infos + [(module_cases, info) for info in module_db]:
        collect(collector, info, count, draw)
        if len(collector.cases) > 1000:
            yield collector.cases
            collector.cases = []
    yield collector.cases


def profile(cases: list[Case], folder: Path) -> Iterator[dict[str, Any]]:
    """Gives each case with its events. One that fails when it runs again, as one in place may, is left out."""
    failed = set()
    for call, expected in cases:
        if expected.text.startswith("fake"):
            with contextlib.suppress(Exception):
                call()  # fills the fake tensors' cache, as a model's first layer does
    with torch.profiler.profile(record_shapes=True) as profiler:
        for index, (call, expected) in enumerate(cases):
            try:
                with torch.set_grad_enabled(not expected.text), torch.profiler.record_function(f"case {index}"):
                    call()
            except Exception:
                if not expected.text:
                    raise
                failed.add(index)
    profiler.export_chrome_trace(str(folder / "profile.json"))
    events = json.loads((folder / "profile.json").read_text())["traceEvents"]
    groups: list[list[Any]] = []
    for event in sorted((e for e in events if e.get("ph") == "X"), key=lambda e: (e["ts"], -e["dur"])):
        if event["name"].startswith("case "):
            groups.append([])
            start = event["ts"]
        elif event.get("cat") == "cpu_op" and groups:
            args = {key: event["args"][key] for key in KEPT_ARGS if key in event["args"]}
            groups[-1].append([event["name"], round(event["ts"] - start, 3), event["dur"], args])
    for index, ((_, expected), group) in enumerate(zip(cases, groups, strict=True)):
        if index not in failed:
            yield {**dataclasses.asdict(expected), "events": group}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="a .jsonl.gz file, with a line for each call")
    parser.add_argument("--samples", type=int, default=3, help="of each operator and type; four times as many of FP32")
    parser.add_argument("--calls", type=int, default=30, help="the most of each overload and set of types")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.manual_seed(0)
    with gzip.open(options.output, "wt", compresslevel=1) as output, tempfile.TemporaryDirectory() as folder:
        for case in schemas.cases():
            print(json.dumps(case, separators=(",", ":")), file=output)
        for cases in batches(options.samples, options.calls):
            for case in profile(cases, Path(folder)):
                print(json.dumps(case, separators=(",", ":")), file=output)


if __name__ == "__main__":
    main()
