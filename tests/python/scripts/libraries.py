"""libraries.py ROUNDS [GROUP]...: PyTorch's uses of cuBLAS and cuDNN against the CPU, on seeded random cases.

It runs on a real GPU too. Each case prints the layouts of its results, and a wrong one ends the run with status 1.
"""

import copy
import random
import sys

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pack_padded_sequence

# Of the error's norm. FP32 leaves room for a real GPU's TF32.
TOLERANCES = {torch.float64: 1e-10, torch.float32: 2e-3, torch.float16: 4e-3, torch.bfloat16: 3e-2}
TOLERANCES |= {torch.complex64: 1e-5, torch.complex128: 1e-10}
IS_AMPERE = torch.cuda.get_device_capability() >= (8, 0)
HALVES = [torch.float16, torch.bfloat16] if IS_AMPERE else [torch.float16]
REALS = [torch.float32, torch.float64, *HALVES]
failures = []


def size(most=12):
    return random.randint(1, most)


def coin():
    return random.random() < 0.5


def exact(tensor):
    return tensor.to(torch.complex128 if tensor.is_complex() else torch.float64)


def compare(name, found, wanted, tolerance):
    worst = 0.0
    for one, other in zip(found, wanted, strict=True):
        error = float((exact(one.detach().cpu()) - other.detach()).norm() / (other.detach().norm() + 0.05))
        worst = max(worst, error if error == error else 1)
    print(name, *(f"{list(one.shape)}{list(one.stride())}" for one in found))
    if worst > tolerance:
        failures.append(f"{name}: off by {worst:.2g}")


def as_list(results):
    return [part for one in results for part in as_list(one)] if isinstance(results, (tuple, list)) else [results]


def check(name, function, inputs, reference=None, has_gradients=True, slack=1):
    """Compares the results, and the gradients of all inputs."""
    dtype = inputs[0].dtype
    on_cpu = [exact(one).detach().requires_grad_(has_gradients) for one in inputs]
    on_gpu = [one.cuda().requires_grad_(has_gradients) for one in inputs]
    wanted, found = as_list((reference or function)(*on_cpu)), as_list(function(*on_gpu))
    if has_gradients:
        seeds = [
            torch.randn(one.shape, dtype=torch.complex128 if one.is_complex() else None).to(one.dtype) for one in found
        ]
        wanted += torch.autograd.grad(wanted, on_cpu, [exact(seed) for seed in seeds])
        found += torch.autograd.grad(found, on_gpu, [seed.cuda() for seed in seeds])
    compare(f"{name} {dtype}", found, wanted, slack * TOLERANCES[dtype])


def normal(dtype, *shape):
    return torch.randn(shape, dtype=torch.complex128 if dtype.is_complex else None).to(dtype)


def matrix(dtype, *shape):
    return normal(dtype, *shape) if coin() else normal(dtype, *shape[:-2], shape[-1], shape[-2]).mT


def products():
    dtype = random.choice([*REALS, torch.complex64, torch.complex128])
    m, n, k, batch = size(40), size(40), size(300), size(3)
    check("mm", torch.mm, [matrix(dtype, m, k), matrix(dtype, k, n)])
    check("bmm", torch.bmm, [matrix(dtype, batch, m, k), matrix(dtype, batch, k, n)])
    inputs = [normal(dtype, m, n), matrix(dtype, m, k), matrix(dtype, k, n)]
    check("addmm", lambda c, a, b: torch.addmm(c, a, b, beta=0.5, alpha=-2), inputs, has_gradients=False)
    check("linear", F.linear, [normal(dtype, m, k), normal(dtype, n, k), normal(dtype, n)], has_gradients=False)
    check("mv", torch.mv, [matrix(dtype, m, k), normal(dtype, k)], has_gradients=False)
    check("dot", torch.vdot, [normal(dtype, k), normal(dtype, k)], has_gradients=False)


def narrow_products():
    m, n, k = 16 + 8 * size(4), 16 * size(3), 16 * size(9)
    a, b = torch.randint(-128, 128, (m, k), dtype=torch.int8), torch.randint(-128, 128, (n, k), dtype=torch.int8).t()
    compare("int8", [torch._int_mm(a.cuda(), b.cuda())], [a.double() @ b.double()], 0)
    if torch.cuda.get_device_capability() >= (8, 9):
        a, b = normal(torch.float8_e4m3fn, m, k), normal(torch.float8_e4m3fn, n, k).t()
        scales, bias = [torch.tensor(0.5), torch.tensor(3.0)], normal(torch.bfloat16, n)
        found = torch._scaled_mm(*(one.cuda() for one in [a, b, *scales, bias]), out_dtype=torch.bfloat16)
        compare("fp8", [found], [1.5 * a.double() @ b.double() + bias.double()], TOLERANCES[torch.bfloat16])


def in_some_layout(tensor):
    formats = {4: torch.channels_last, 5: torch.channels_last_3d}
    return tensor.contiguous(memory_format=formats[tensor.dim()]) if tensor.dim() in formats and coin() else tensor


def convolutions():
    dtype, rank, groups, is_transposed = random.choice(REALS), size(3), random.choice([1, 1, 2, 3]), coin()
    kernel, stride, dilation = ([size(3) for _ in range(rank)] for _ in range(3))
    padding = [random.randint(0, (side - 1) * step // 2) for side, step in zip(kernel, dilation, strict=True)]
    sides = [(side - 1) * step + size(6) for side, step in zip(kernel, dilation, strict=True)]
    channels, filters = groups * (1 + size(4)), groups * size(5)
    x = in_some_layout(normal(dtype, size(3), channels, *sides))
    w = normal(dtype, *((channels, filters // groups) if is_transposed else (filters, channels // groups)), *kernel)
    more = [random.randrange(step) if is_transposed else 0 for step in stride]
    torch.backends.cudnn.allow_tf32 = coin()
    check(
        f"convolution {stride} {padding} {dilation} {is_transposed} {groups}",
        lambda x, w: torch.convolution(x, w, None, stride, padding, dilation, is_transposed, more, groups),
        [x, in_some_layout(w)],
    )


def special_convolutions():
    dtype = random.choice([torch.float32, torch.float16])
    x, w, bias, z = (
        normal(dtype, 2, 8, 35, 33),
        normal(dtype, 16, 8, 3, 3),
        normal(dtype, 16),
        normal(dtype, 2, 16, 35, 33),
    )
    check(
        "fused convolution",
        lambda x, w, z, bias: torch.cudnn_convolution_add_relu(x, w, z, 0.5, bias, [1, 1], [1, 1], [1, 1], 1),
        [x, w, z, bias],
        lambda x, w, z, bias: F.relu(F.conv2d(x, w, bias, padding=1) + 0.5 * z),
        has_gradients=False,
    )
    with torch.backends.cudnn.flags(enabled=True, benchmark=True):
        check("benchmarked convolution", F.conv2d, [normal(dtype, 1, 4, 6, size() + 2), normal(dtype, 4, 4, 3, 3)])


def batch_norms():
    dtype, channels, is_training = random.choice([torch.float32, torch.float64]), size(), coin()
    x = in_some_layout(normal(dtype, 1 + size(4), channels, *(1 + size(5) for _ in range(size(3)))))
    mean, variance = normal(dtype, channels), torch.rand(channels).to(dtype) + 0.5
    kept = []

    def normalize(x, scale, bias):
        kept.append([mean.to(x, copy=True), variance.to(x, copy=True)])
        return F.batch_norm(x, *kept[-1], scale, bias, is_training, 0.3)

    check(
        f"batch norm {is_training}", normalize, [x, normal(dtype, channels), normal(dtype, channels)], None, is_training
    )
    compare("running statistics", kept[1], kept[0], TOLERANCES[dtype])


def attend(q, k, v, mask=None, **options):
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION if q.is_cuda else SDPBackend.MATH):
        return F.scaled_dot_product_attention(q, k, v, None if mask is None else mask.to(q), enable_gqa=True, **options)


def attention():
    if not IS_AMPERE:
        return
    dtype, batch, shared, features = random.choice(HALVES), size(2), size(2), 8 * size(8)
    heads, queries, keys = shared * size(3), 1 + size(300), 1 + size(70)
    q = (
        normal(dtype, batch, queries, heads, features).transpose(1, 2)
        if coin()
        else normal(dtype, batch, heads, queries, features)
    )
    inputs = [q, normal(dtype, batch, shared, keys, features), normal(dtype, batch, shared, keys, features)]
    mask = normal(dtype, random.choice([1, batch]), random.choice([1, heads]), queries, keys)
    check("attention", lambda *all: attend(*all, scale=0.2), inputs, has_gradients=coin())
    check("causal attention", lambda *all: attend(*all, is_causal=True), inputs, has_gradients=coin())
    check("masked attention", lambda *all: attend(*all, mask), inputs, has_gradients=coin())


def attention_dropout():
    """With the identity for v, the result shows which weights were kept."""
    if not IS_AMPERE:
        return
    dtype, keys = torch.float16, 64
    inputs = [normal(dtype, 2, 2, 48, keys), normal(dtype, 2, 2, keys, keys), normal(dtype, 2, 2, keys, keys)]

    def dropping(q, k, v):
        torch.cuda.manual_seed(5)
        return attend(q, k, v, dropout_p=0.25, scale=0.05)

    kept = (
        dropping(inputs[0].cuda(), inputs[1].cuda(), torch.eye(keys, dtype=dtype).repeat(2, 2, 1, 1).cuda()).cpu() != 0
    )
    assert 0.72 < kept.float().mean() < 0.78
    check("attention with dropout", dropping, inputs, lambda q, k, v: ((0.05 * q @ k.mT).softmax(-1) * kept / 0.75) @ v)


def recurrent_layers():
    dtype, cell = (
        random.choice([torch.float32, torch.float64, torch.float16]),
        random.choice(["LSTM", "LSTM", "GRU", "RNN"]),
    )
    inputs, hidden, steps, batch, is_packed = size(), 2 + size(), size(6), size(4), coin()
    options = {"num_layers": size(3), "bidirectional": coin(), "batch_first": not is_packed and coin(), "bias": coin()}
    options |= {
        "LSTM": {"proj_size": random.choice([0, 2])},
        "RNN": {"nonlinearity": random.choice(["tanh", "relu"])},
    }.get(cell, {})
    module = getattr(torch.nn, cell)(inputs, hidden, **options).to(dtype)
    passes = options["num_layers"] * (1 + options["bidirectional"])
    states = [normal(dtype, passes, batch, options.get("proj_size") or hidden), normal(dtype, passes, batch, hidden)]
    x = normal(dtype, *((batch, steps) if options["batch_first"] else (steps, batch)), inputs)
    packed = pack_padded_sequence(x, sorted((size(steps) for _ in range(batch)), reverse=True)) if is_packed else None
    given = [packed.data if packed else x, *states[: 1 + (cell == "LSTM")]]
    results, seeds = [], None
    for layers in copy.deepcopy(module).double(), module.cuda():
        x, *first = (one.to(next(layers.parameters()), copy=True).requires_grad_() for one in given)
        y, final = layers(packed._replace(data=x) if packed else x, tuple(first) if cell == "LSTM" else first[0])
        outputs = as_list([y.data if packed else y, final])
        seeds = seeds or [normal(dtype, *one.shape) for one in outputs]
        gradients = torch.autograd.grad(outputs, [x, *first, *layers.parameters()], [seed.to(x) for seed in seeds])
        results.append(outputs + list(gradients))
    compare(f"{cell} {dtype} {options} {is_packed}", results[1], results[0], 4 * TOLERANCES[dtype])


def recurrent_dropout():
    """The second layer passes its input on, so the result shows which of the first layer's outputs were kept."""
    layers = torch.nn.RNN(32, 32, 2, nonlinearity="relu", bias=False, dropout=0.25).double()
    with torch.no_grad():
        for name, weight in layers.named_parameters():
            weight.copy_(torch.eye(32) * ("ih" in name))
    x = (torch.rand(16, 8, 32).double() + 1).cuda().requires_grad_()
    first, second = layers.cuda()(x)[0], layers(x)[0]
    factors = (first.detach().cpu() != 0).double() / 0.75
    assert 0.72 < (factors != 0).float().mean() < 0.78
    assert not torch.equal(first.cpu(), second.cpu())
    found = [first, *torch.autograd.grad(first, x, torch.ones(16, 8, 32).double().cuda())]
    compare("recurrent dropout", found, [factors * x.cpu(), factors], 1e-6)


def others():
    steps, batch, classes = 8 + size(), size(4), 2 + size()
    counts = [size(4) for _ in range(batch)]
    labels = torch.randint(1, classes, (sum(counts),), dtype=torch.int32)
    scores = normal(torch.float32, steps, batch, classes).log_softmax(2)
    lists = [labels, torch.tensor([steps] * batch, dtype=torch.int32), torch.tensor(counts, dtype=torch.int32)]

    def on_cpu(x):
        return F.ctc_loss(x, *lists, reduction="none")

    check(
        "ctc", lambda x: torch._cudnn_ctc_loss(x, labels, [steps] * batch, counts, 0, True, False)[0], [scores], on_cpu
    )
    on_gpu = [one.cuda() for one in lists]
    check("ctc from the device", lambda x: torch._cudnn_ctc_loss(x, *on_gpu, 0, True, False)[0], [scores], on_cpu)
    dtype, shape = random.choice([torch.float32, torch.float64]), (batch, size(), 1 + size(), 1 + size())
    inputs = [normal(dtype, *shape), normal(dtype, batch, size(), size(), 2)]
    check(
        "grid sample",
        lambda x, grid: F.grid_sample(x, grid, align_corners=True),
        inputs,
        slack=1e3 if dtype == torch.float64 else 1,
    )
    check(
        "affine grid",
        lambda maps: torch.cudnn_affine_grid_generator(maps, *shape),
        [normal(torch.float32, batch, 2, 3)],
        lambda maps: F.affine_grid(maps, shape, align_corners=True),
    )


def captured():
    """A graph's calls read their inputs when it is replayed."""
    x, w, other = normal(torch.float32, 2, 4, 6, 6), normal(torch.float32, 8, 4, 3, 3), normal(torch.float32, 4, 5)

    def step(x, w, other):
        return F.conv2d(x, w).reshape(-1, 4) @ other

    inputs, graph = [torch.zeros(x.shape).cuda(), w.cuda(), other.cuda()], torch.cuda.CUDAGraph()
    step(*inputs)
    with torch.cuda.graph(graph):
        result = step(*inputs)
    inputs[0].copy_(x)
    graph.replay()
    compare("captured", [result], [step(x.double(), w.double(), other.double())], TOLERANCES[torch.float32])


EACH_ROUND = [products, convolutions, batch_norms, attention, recurrent_layers]
ONCE = [narrow_products, special_convolutions, attention_dropout, recurrent_dropout, others, captured]
for group in EACH_ROUND + ONCE:
    for number in range(int(sys.argv[1]) if group in EACH_ROUND else 1):
        if len(sys.argv) == 2 or group.__name__ in sys.argv[2:]:
            random.seed(f"{group.__name__} {number}")
            torch.manual_seed(number)
            group()
print("\n".join(failures) or "passed")
sys.exit(bool(failures))
