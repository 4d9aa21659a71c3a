"""Under --sample, keeps a GradScaler from finding overflows in made-up gradients, and so from skipping a step."""

from __future__ import annotations

from types import ModuleType
from typing import TYPE_CHECKING

from warpclock_guest import host

if TYPE_CHECKING:
    from torch import Tensor

AFTER = "torch"


def install(torch: ModuleType) -> None:
    if not host.SAMPLES:
        return
    unscale = torch._amp_foreach_non_finite_check_and_unscale_

    def unscale_without_finding(gradients: list[Tensor], found: Tensor, inverse_scale: Tensor) -> None:
        """The same kernels run, but report to a tensor that nobody reads."""
        unscale(gradients, torch.empty_like(found), inverse_scale)

    vars(torch)["_amp_foreach_non_finite_check_and_unscale_"] = unscale_without_finding
