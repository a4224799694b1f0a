"""Shape, texture and combined PCA (Costen and Brown, equation 2), forwards and backwards."""

from dataclasses import dataclass

import numpy as np

from gpface.appearance.mesh import Mesh
from gpface.arrays import Floats, Points
from gpface.picture import Picture


@dataclass(frozen=True)
class Subspace:
    mean: Floats
    components: Floats
    eigenvalues: Floats

    def project(self, samples: Floats) -> Floats:
        return (samples - self.mean) @ self.components.T

    def instance(self, weights: Floats) -> Floats:
        return self.mean + weights @ self.components


@dataclass(frozen=True)
class AppearanceModel:
    mesh: Mesh
    shape: Subspace
    texture: Subspace
    combined: Subspace
    # False if it was fitted on landmark files, so that the service cannot use it.
    detected: bool

    def encode(self, picture: Picture, points: Points) -> Floats:
        return self.project(self.mesh.normalised_shape(points), self.mesh.texture(picture, points))

    def project(self, shapes: Floats, textures: Floats) -> Floats:
        return self.combined.project(joint_weights(self.shape, self.texture, shapes, textures))

    def instance(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The normalised shape and texture that the parameters stand for."""
        of_shape, of_texture = np.split(
            self.combined.instance(parameters), [len(self.shape.components)], -1
        )
        weight = _shape_weight(self.shape, self.texture)
        return self.shape.instance(of_shape / weight), self.texture.instance(of_texture)


def joint_weights(shape: Subspace, texture: Subspace, shapes: Floats, textures: Floats) -> Floats:
    weighted = _shape_weight(shape, texture) * shape.project(shapes)
    return np.concatenate([weighted, texture.project(textures)], -1)


def _shape_weight(shape: Subspace, texture: Subspace) -> float:
    """W_s, which gives shape and texture the same total variance."""
    return float(np.sqrt(texture.eigenvalues.sum() / (shape.eigenvalues.sum() or 1)))
