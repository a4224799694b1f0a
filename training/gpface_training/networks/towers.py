"""The two towers of the encoder that read the face.

The face tower sees the inner face, grey and coarse, as all the training data show it. The context
tower adds the colour, detail and hair that only the portraits have.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gpface.arrays import Pixels
from gpface_training.networks.corpus import AGE_BANDS
from gpface_training.networks.distilled import COMPONENTS
from gpface_training.networks.layers import convolution, stages, standardise_by_middle

# A tower gives the log odds of `female`, those of being older than each age band but the last, and
# the backbone's components.
FEMALE, OLDER, DISTILLED = 0, slice(1, len(AGE_BANDS)), slice(len(AGE_BANDS), None)


class Tower(nn.Module):
    def __init__(
        self,
        stem: nn.Module,
        plan: Sequence[tuple[int, int]],
        middle: int,
        outputs: int = len(AGE_BANDS) + COMPONENTS,
    ) -> None:
        """`middle` is the width in pixels of the part that is surely skin, eyes and mouth."""
        super().__init__()
        self.middle, width = middle, plan[-1][0]
        self.body = nn.Sequential(stem, stages(16, plan))
        # Faces are aligned, so it matters where a feature is found.
        self.places = nn.Parameter(torch.ones(width, 4, 4))
        self.head = nn.Linear(width, outputs)

    def standardised(self, pixels: Tensor) -> Tensor:
        return standardise_by_middle(pixels, self.middle)

    def pool(self, standardised: Tensor) -> Tensor:
        maps: Tensor = self.body(standardised)
        return (maps * self.places).mean((2, 3))

    def forward(self, pixels: Tensor) -> Tensor:
        pooled = self.pool(self.standardised(pixels))
        outputs: Tensor = self.head(functional.dropout(pooled, 0.05, self.training))
        return outputs.float()


def face_tower() -> Tower:
    return Tower(convolution(1, 16), [(48, 1), (96, 2), (160, 2)], middle=18)


def context_tower() -> Tower:
    return Tower(convolution(3, 16, stride=3, size=5), [(32, 1), (96, 1), (192, 1)], middle=36)


def as_batch(crops: Sequence[Pixels]) -> Tensor:
    return torch.from_numpy(np.stack(crops)).permute(0, 3, 1, 2).float()
