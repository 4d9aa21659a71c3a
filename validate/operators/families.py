"""From a seed to an operator. A seed's millions name its family, so a new family changes no earlier case."""

from collections.abc import Callable

from operators import convolutions, passes, products
from operators.sizes import Operator
from sampling.draws import Draws

FAMILY_SEEDS = 1_000_000

# A family's number, its function, and how often it is drawn. Measured cases must stay as they are: to draw
# differently, add a family.
FAMILIES: dict[int, tuple[Callable[[Draws], Operator | None], int]] = {
    1: (products.gemm_model, 24),
    2: (products.gemm_aligned, 20),
    3: (products.gemm_odd, 20),
    4: (products.gemm_skinny, 10),
    5: (products.gemm_batched, 12),
    6: (products.gemm_quantized, 4),
    7: (products.gemm_grouped, 1),
    8: (products.recurrent, 1),
    9: (products.attention_model, 7),
    10: (products.attention_random, 6),
    11: (convolutions.conv_model, 16),
    12: (convolutions.conv_dense, 14),
    13: (convolutions.conv_depthwise, 8),
    14: (convolutions.conv_grouped, 8),
    15: (convolutions.pooling, 2),
    16: (passes.softmax, 8),
    17: (passes.norm, 9),
    18: (passes.image_norm, 5),
    19: (passes.reduction, 7),
    20: (passes.elementwise, 8),
    21: (passes.cast, 1),
    22: (passes.transpose, 1),
    23: (passes.cat, 3),
    24: (passes.indexing, 4),
    25: (passes.embedding, 2),
    26: (passes.embedding_bag, 3),
}


def operator_of(seed: int) -> Operator:
    family, _ = FAMILIES[seed // FAMILY_SEEDS]
    draws = Draws(seed)
    while not (operator := family(draws)):
        pass
    return {"family": family.__name__} | operator


def first_seeds(count: int) -> list[int]:
    """In an order that keeps the families' proportions wherever it is cut."""
    total = sum(weight for _, weight in FAMILIES.values())
    places = [
        (index / weight, number * FAMILY_SEEDS + index)
        for number, (_, weight) in FAMILIES.items()
        for index in range(count * weight // total + 1)
    ]
    return [seed for _, seed in sorted(places)[:count]]
