"""A recipe for telling people apart: which way the face's edges run, place by place."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gpface.alignment import Window, crop
from gpface.arrays import Floats, Pixels
from gpface.locator import Face
from gpface.picture import Picture, grey
from gpface.recipes import Recipe


@dataclass(frozen=True)
class EdgeRecipe(Recipe):
    """Histograms of gradients, which light and small shifts change far less than they do pixels."""

    kind = "edges"
    window: Window
    # Pixels from one histogram to the next.
    cell: int = 5
    directions: int = 8
    # The deviations of the blur before the gradient, and of the one that gathers a histogram.
    blurs: tuple[float, ...] = (0.8, 2.0)
    # A cell's strength is raised by this share of the mean one, so that flat skin stays faint.
    contrast_floor: float = 0.1

    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        crops = (grey(crop(picture, face.placement, self.window)) for face in faces)
        return np.array([self.histograms(pixels).ravel() for pixels in crops], float)

    def histograms(self, pixels: Pixels) -> Floats:
        """By row, column and direction."""
        smooth = cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), self.blurs[0])
        gradient = np.dstack([cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)])
        angles = np.linspace(0, 2 * np.pi, self.directions, endpoint=False, dtype=np.float32)
        along = np.maximum(gradient @ np.array([np.cos(angles), np.sin(angles)]), 0)
        # The gradient's length, times the cube of its cosine with each direction.
        votes = along * along * along / (np.square(gradient).sum(2, keepdims=True) + 1e-6)
        middles = slice(self.cell // 2, None, self.cell)
        cells = cv2.GaussianBlur(votes, (0, 0), self.blurs[1])[middles, middles]
        strength = cells.sum(2, keepdims=True)
        shares: Floats = cells / (strength + self.contrast_floor * strength.mean() + 1e-6)
        return np.sqrt(shares)
