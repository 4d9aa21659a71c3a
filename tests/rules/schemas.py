"""A made-up call of every ATen operator, which shows whether one without a rule is bounded when it should be.

A view gives no step. Beside a child that works, an operator gives one only if the dispatcher has a kernel for it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import torch

TENSOR = {"Input Dims": [[64, 64]], "Input type": ["float"]}

# These have a kernel that leaves the work to other operators, or that never calls one, or that no model uses.
UNCHECKED = re.compile(
    r"""_?(foreach|amp|test|foobar|make|functional|nested|to_sparse|dyn_quant|triton|use|validate|empty|efficient)
    |special_|quantized_|adaptive_avg_pool|__i[lr]shift|.*_jvp$|(_chunk_cat|_compute_linear_combination|_spdiags|_stack
    |_embedding_bag_backward|_fill_mem_eff_dropout_mask|_fused_sdp_choice|_local_scalar_dense|_reshape_alias|count_nonzero
    |_transformer_encoder_layer_fwd|eye|from_file|hardtanh|hash_tensor|is_set_to|isin|linalg__powsum|linalg_eigvals
    |linalg_matrix_exp|linspace|logspace|multinomial|mvlgamma|narrow_copy|norm|randperm|range|record_stream|resize|set
    |repeat_interleave|split_with_sizes_copy|sspaddmm|to_mkldnn|trace|tri[lu]_indices)$""",
    re.VERBOSE,
)


def has_kernel(schema: torch.FunctionSchema, key: str) -> bool:
    name = f"{schema.name}.{schema.overload_name}".rstrip(".")
    return bool(torch._C._dispatch_has_kernel(name) and torch._C._dispatch_has_kernel_for_dispatch_key(name, key))


def cases() -> Iterator[dict[str, Any]]:
    overloads = defaultdict(list)
    for schema in torch._C._jit_get_all_schemas():
        if schema.name.startswith("aten::"):
            overloads[schema.name.removeprefix("aten::").removesuffix("_")].append(schema)
    for name, schemas in sorted(overloads.items()):
        is_implicit = [has_kernel(schema, "CompositeImplicitAutograd") for schema in schemas]
        own = [schema for schema, implicit in zip(schemas, is_implicit, strict=True) if not implicit]
        has_own = any(has_kernel(schema, key) for schema in own for key in ("CPU", "CUDA"))
        is_view = any(
            has_kernel(schema, "ADInplaceOrView") and result.alias_info and not result.alias_info.is_write
            for schema in own
            for result in schema.returns
        )
        call, child = [schemas[0].name, 0, 9000, TENSOR], ["aten::zero_", 1, 1, TENSOR]
        case = {"name": name, "text": "", "own_steps": int(has_own and not is_view)}
        if not UNCHECKED.match(name) and (is_view or has_own or any(is_implicit)):
            yield {**case, "events": [call] if is_view else [call, child]}
