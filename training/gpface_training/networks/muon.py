"""The Muon optimiser (Jordan et al., 2024) for convolutions' filters.

PyTorch's own works in bfloat16, which takes longer than the rest of the step on a processor that
only emulates it.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

_MOMENTUM = 0.95
# The quintic that pushes every singular value towards 1, and how often it is applied.
_A, _B, _C, _ROUNDS = 3.4445, -4.775, 2.0315, 4


class Muon(torch.optim.Optimizer):
    def __init__(self, filters: Sequence[Tensor], rate: float, decay: float) -> None:
        super().__init__(filters, {"lr": rate, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            average = self.state[weight].setdefault("average", torch.zeros_like(weight))
            average.lerp_(weight.grad, 1 - _MOMENTUM)
            update = _orthogonalised(weight.grad.lerp(average, _MOMENTUM).flatten(1))
            # This scale gives the step the size of AdamW's, so that one rate serves both.
            scale = 0.2 * max(update.shape) ** 0.5
            weight.mul_(1 - group["lr"] * group["decay"])
            weight.sub_(update.reshape(weight.shape), alpha=group["lr"] * scale)


def _orthogonalised(matrix: Tensor) -> Tensor:
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=_B, alpha=_C), matrix, beta=_A
        )
    return matrix
