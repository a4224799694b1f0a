"""Our own small network that turns a rough frame into five precise points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpface import windows
from gpface.alignment import Frame, crop, grey
from gpface.arrays import Floats, Points
from gpface.network import Network
from gpface.picture import Picture


@dataclass(frozen=True)
class Locator:
    network: Network

    def locate(self, picture: Picture, frames: Sequence[Frame]) -> tuple[list[Points], Floats]:
        """For each frame, the points in picture pixels and the log odds that it holds a face."""
        crops = np.stack([grey(crop(picture, frame, windows.LOCATOR)) for frame in frames])
        points, log_odds = self.network(crops)
        in_face_units = points.astype(float).view(complex)[..., 0]
        return list(map(Frame.to_picture, frames, in_face_units)), log_odds
