"""From the towers' log odds of being older than each band to an age and its 80% interval."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gpface_training.networks.towers import OLDER, Tower

# The first year of each of FairFace's bands, and where the last is taken to end.
_EDGES = torch.tensor([0.0, 3, 10, 20, 30, 40, 50, 60, 70, 90])
# The median, then the ends of the interval.
_QUANTILES = torch.tensor([0.5, 0.1, 0.9])
# Of each tower's log odds at each edge. The context tower has seen no child in detail.
_FACE_SHARES = torch.tensor([0.9, 0.9, 0.8, 0.7, 0.7, 0.7, 0.7, 0.7])
# Rare ages are drawn more often in training, which makes everyday faces seem a year too old.
_SHIFT = -0.15


class AgeHead(nn.Module):
    """Reads the face and context towers' pooled maps, which come first."""

    def __init__(self, face: Tower, context: Tower) -> None:
        super().__init__()
        shares = _FACE_SHARES[:, None], 1 - _FACE_SHARES[:, None]
        heads = list(zip(shares, (face.head, context.head), strict=True))
        self.weight = torch.cat([share * head.weight[OLDER].detach() for share, head in heads], 1)
        self.bias = _SHIFT + sum(share[:, 0] * head.bias[OLDER].detach() for share, head in heads)

    def forward(self, pooled: Tensor) -> Tensor:
        theirs = pooled[:, : len(self.weight.T)]
        return quantiles(torch.sigmoid(theirs @ self.weight.T + self.bias))


def quantiles(older: Tensor) -> Tensor:
    """`older` is the chance of being past each inner edge. Ages are even within a band."""
    entering = functional.pad(older, (1, 0), value=1)[:, None]
    leaving = functional.pad(older, (0, 1))[:, None]
    passed = (entering - (1 - _QUANTILES[:, None])) / (entering - leaving).clamp(min=1e-6)
    return passed.clamp(0, 1) @ (_EDGES[1:] - _EDGES[:-1])
