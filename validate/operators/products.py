"""Families of matrix products, and of the layers that are made of them. Each returns None to be drawn again."""

from operators.models import TRANSFORMERS
from operators.sizes import Operator, any_size, batch_size, is_wanted, product_type, sequence_length
from sampling.draws import Draws


def gemm(draws: Draws, m: int, n: int, k: int, batch: int = 1, **settings: object) -> Operator | None:
    operator: Operator = {
        "op": "gemm",
        "dtype": product_type(draws),
        "batch": batch,
        "m": m,
        "n": n,
        "k": k,
        "layout": draws.weighted({"nt": 4, "nn": 3, "tn": 2, "tt": 1}),
        "epilogue": draws.weighted({"none": 7, "bias": 2 * (batch == 1), "accumulate": 1}),
    } | settings
    elements = batch * (m * k + k * n + m * n)
    return operator if is_wanted(draws, operator["dtype"], elements, 2 * batch * m * n * k) else None


def gemm_model(draws: Draws) -> Operator | None:
    """A transformer's linear layer, perhaps split among GPUs, or one of its two gradients."""
    model = draws.one_of(TRANSFORMERS)
    is_decoding = model.is_causal and draws.chance(0.2)
    tokens = batch_size(draws, 256) if is_decoding else batch_size(draws, 64) * (model.tokens or sequence_length(draws))
    shards = draws.one_of((1, 1, 2, 4, 8)) if model.hidden >= 4096 else 1
    inputs, outputs = draws.one_of(
        (
            (model.hidden, (model.heads + 2 * model.kv_heads) * model.head_dim // shards),
            (model.hidden, model.kv_heads * model.head_dim // shards),
            (model.heads * model.head_dim // shards, model.hidden),
            (model.hidden, model.ffn * draws.one_of((1, 1, 2)) // shards),
            (model.ffn // shards, model.hidden),
            (model.hidden, model.vocabulary // shards),
        )
    )
    settings = {"model": model.name, "dtype": draws.weighted({"bf16": 5, "fp16": 2, "tf32": 1, "fp32": 2})}
    forward = (tokens, outputs, inputs, "nt", draws.one_of(("none", "bias")))
    gradients = ((tokens, inputs, outputs, "nn", "none"), (outputs, inputs, tokens, "tn", "none"))
    m, n, k, layout, epilogue = forward if is_decoding or draws.chance(0.5) else draws.one_of(gradients)
    return gemm(draws, m, n, k, 1, layout=layout, epilogue=epilogue, **settings)


def gemm_aligned(draws: Draws) -> Operator | None:
    m, n, k = (draws.size(48, 20000, draws.one_of((8, 8, 16, 64, 128))) for _ in range(3))
    return gemm(draws, m, n, k)


def gemm_odd(draws: Draws) -> Operator | None:
    """Some sizes are no multiple of 8, or the first matrix starts `offset` elements into its allocation."""
    m, n, k = (draws.size(32, 30000, draws.one_of((1, 1, 2, 4, 8, 64))) for _ in range(3))
    if m % 8 or n % 8 or k % 8:
        return gemm(draws, m, n, k)
    return gemm(draws, m, n, k, offset=draws.one_of((1, 2, 4)))


def gemm_skinny(draws: Draws) -> Operator | None:
    thin = [draws.one_of((1, draws.size(2, 48), draws.power_of_two(2, 32))), any_size(draws, 8, 256)]
    wide = [any_size(draws, 256, 32768), any_size(draws, 512, 262144)]
    sizes = [thin[0], thin[1] if draws.chance(0.25) else wide[0], wide[1]]
    m, n, k = (sizes.pop(draws.between(0, len(sizes) - 1)) for _ in range(3))
    return gemm(draws, m, n, k)


def gemm_batched(draws: Draws) -> Operator | None:
    if draws.chance(0.6):
        m, n, k = (any_size(draws, 4, 2048) for _ in range(3))
        return gemm(draws, m, n, k, draws.size(2, 4096))
    model = draws.one_of(TRANSFORMERS)
    keys = model.tokens or sequence_length(draws)
    queries = 1 if model.is_causal and draws.chance(0.2) else keys
    scores, values = (queries, keys, model.head_dim, "nt"), (queries, model.head_dim, keys, "nn")
    m, n, k, layout = draws.one_of((scores, values, (keys, model.head_dim, queries, "tn")))
    return gemm(draws, m, n, k, batch_size(draws, 64) * model.heads, layout=layout, epilogue="none", model=model.name)


def gemm_quantized(draws: Draws) -> Operator | None:
    n, k = (draws.size(128, 20000, draws.one_of((16, 128))) for _ in range(2))
    dtype = draws.one_of(("fp8", "fp8", "int8"))
    return gemm(draws, any_size(draws, 32, 16384), n, k, dtype=dtype, layout="nt", epilogue="none")


def gemm_grouped(draws: Draws) -> Operator | None:
    """A mixture of experts: `m` rows in all, shared unevenly among `groups` matrices."""
    groups = draws.power_of_two(4, 128)
    m, n, k = draws.size(16 * groups, 65536, 16), draws.size(256, 8192, 64), draws.size(256, 8192, 64)
    operator = {"op": "grouped_gemm", "dtype": "bf16", "groups": groups, "m": m, "n": n, "k": k}
    return operator if is_wanted(draws, "bf16", m * k + groups * k * n + m * n, 2 * m * n * k) else None


def recurrent(draws: Draws) -> Operator | None:
    """One layer with `k` inputs and `n` hidden units, over `seq_q` steps."""
    batch, steps, n, k = batch_size(draws, 256), draws.size(4, 48), any_size(draws, 64, 2048), any_size(draws, 32, 2048)
    dtype = draws.one_of(("fp32", "tf32", "fp16"))
    op = draws.one_of(("lstm", "gru")) + draws.one_of(("", "", "_backward"))
    operator = {"op": op, "dtype": dtype, "batch": batch, "seq_q": steps, "n": n, "k": k}
    return operator if is_wanted(draws, dtype, 4 * n * (n + k) * steps, 8 * batch * steps * n * (n + k)) else None


def attention(draws: Draws, shape: Operator, may_be_causal: bool) -> Operator | None:
    """`backend=default` leaves the choice to PyTorch. A `padding` mask has a row for each input, a `bias` all."""
    dtype = draws.weighted({"bf16": 6, "fp16": 3, "fp32": 2})
    mask = draws.weighted({"none": 7, "padding": 2, "bias": 1})
    is_causal = may_be_causal and mask == "none" and shape["seq_q"] == shape["seq_kv"]
    is_backward = shape["seq_q"] > 1 and draws.chance(0.35)
    is_grouped = shape["kv_heads"] != shape["heads"]
    is_half, is_aligned = dtype != "fp32", shape["head_dim"] % 8 == 0
    backends = {
        "default": 5,
        "flash": 3 * (is_half and mask == "none"),
        "efficient": 2 * (is_aligned and not is_grouped),
        "math": 1,
    }
    backend = draws.weighted(backends)
    operator: Operator = {"op": "attention_backward" if is_backward else "attention", "dtype": dtype} | shape
    operator |= {"causal": int(is_causal), "mask": mask, "backend": backend}
    operator["tokens_first"] = int(draws.chance(0.6))
    pairs = shape["batch"] * shape["heads"] * shape["seq_q"] * shape["seq_kv"]
    rows = shape["batch"] * (shape["heads"] * shape["seq_q"] + shape["kv_heads"] * shape["seq_kv"])
    elements = 2 * rows * shape["head_dim"] * (1 + is_backward)
    if backend == "math" or mask == "bias" or (is_grouped and not is_half) or not is_aligned:
        elements += 4 * pairs + 4 * shape["batch"] * shape["heads"] * shape["seq_kv"] * shape["head_dim"]
    flops = (10 if is_backward else 4) * pairs * shape["head_dim"]
    return operator if is_wanted(draws, dtype, elements, flops) else None


def attention_model(draws: Draws) -> Operator | None:
    model = draws.one_of(TRANSFORMERS)
    keys = model.tokens or sequence_length(draws)
    shape = {
        "batch": batch_size(draws, 128),
        "heads": model.heads,
        "kv_heads": draws.one_of((model.heads, model.kv_heads)),
        "head_dim": model.head_dim,
        "seq_q": 1 if model.is_causal and draws.chance(0.25) else keys,
        "seq_kv": keys,
        "model": model.name,
    }
    return attention(draws, shape, model.is_causal)


def attention_random(draws: Draws) -> Operator | None:
    kv_heads, keys = draws.size(1, 32), any_size(draws, 16, 16384)
    shape = {
        "batch": batch_size(draws, 128),
        "heads": kv_heads * draws.one_of((1, 1, 1, 2, 4, 7)),
        "kv_heads": kv_heads,
        "head_dim": draws.one_of((32, 64, 64, 128, 128, draws.size(16, 256, 8), draws.size(16, 160, 2))),
        "seq_q": draws.one_of((keys, keys, keys, 1, any_size(draws, 2, 4096))),
        "seq_kv": keys,
    }
    return attention(draws, shape, draws.chance(0.5))
