"""Our own small network that turns a rough placement into five precise points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpface import windows
from gpface.alignment import Similarity, crop, grey
from gpface.arrays import Floats, Points
from gpface.network import Network
from gpface.picture import Picture


@dataclass(frozen=True)
class Locator:
    network: Network

    def locate(
        self, picture: Picture, placements: Sequence[Similarity]
    ) -> tuple[list[Points], Floats]:
        """For each placement, the points in picture pixels and the log odds of a face."""
        crops = np.stack(
            [grey(crop(picture, placement, windows.LOCATOR)) for placement in placements]
        )
        points, log_odds = self.network(crops)
        in_face_units = points.astype(float).view(complex)[..., 0]
        return list(map(Similarity.to_picture, placements, in_face_units)), log_odds
