"""The triangulated mean shape, and the warp from a face to its shape-free patch."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from gpface.arrays import Array, Floats, Points
from gpface.picture import Picture, grey


@dataclass(frozen=True)
class Mesh:
    """`reference` is the mean shape in pixels of the patch; `triangles` index its points."""

    reference: Points
    triangles: Array

    @cached_property
    def patch(self) -> "Raster":
        width, height = self.reference.real.max(), self.reference.imag.max()
        return Raster(self.reference, self.triangles, int(width) + 2, int(height) + 2)

    def normalised_shape(self, points: Points) -> Floats:
        """Landmarks without their position, size and roll, as x, y, x, y, ..."""
        reference = self.reference - self.reference.mean()
        aligned = align(points, reference / np.linalg.norm(reference))
        return np.ascontiguousarray(aligned).view(float)

    def texture(self, picture: Picture, points: Points) -> Floats:
        """Grey levels at the patch's pixels, with zero mean and unit variance."""
        source = grey(picture.level_for(points.std() / self.reference.std()))
        places = self.patch.warp(points)
        x, y = (
            places.real * source.shape[1] / picture.width,
            places.imag * source.shape[0] / picture.height,
        )
        values = self.patch.sample(source, x, y)
        return (values - values.mean()) / (values.std() + 1e-6)


class Raster:
    """The pixels that a triangulated shape covers, each in barycentric coordinates."""

    def __init__(self, shape: Points, triangles: Array, width: int, height: int) -> None:
        rows, columns = np.mgrid[:height, :width]
        first, second, third = shape[triangles].T
        offsets = (columns + 1j * rows + (0.5 + 0.5j)).reshape(-1, 1) - first
        areas = _cross(second - first, third - first)
        areas[areas == 0] = 1e-12
        toward_second = _cross(offsets, third - first) / areas
        toward_third = _cross(second - first, offsets) / areas
        weights = np.stack([1 - toward_second - toward_third, toward_second, toward_third])
        within = weights.min(0) >= -1e-9
        self.mask = within.any(1).reshape(height, width)
        pixels = np.flatnonzero(self.mask)
        owner = within[pixels].argmax(1)
        self._corners, self._weights = triangles[owner].T, weights[:, pixels, owner]

    def warp(self, points: Points) -> Points:
        """Where each covered pixel goes when the shape's points move to `points`."""
        return (self._weights * points[self._corners]).sum(0)

    def sample(self, source: Array, x: Floats, y: Floats) -> Floats:
        """Bilinear samples of `source`, at one position for each covered pixel."""
        maps = np.zeros((2, *self.mask.shape), np.float32)
        maps[:, self.mask] = x - 0.5, y - 0.5
        sampled = cv2.remap(source, maps[0], maps[1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        return np.asarray(sampled[self.mask], float)


def align(shapes: Points, reference: Points) -> Points:
    """Procrustes, onto a centred reference of unit size and into its tangent plane."""
    centred = shapes - shapes.mean(-1, keepdims=True)
    return centred / (centred @ reference.conj())[..., None]


def _cross(first: Points, second: Points) -> Floats:
    return first.real * second.imag - first.imag * second.real
