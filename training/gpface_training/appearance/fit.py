"""Procrustes analysis, the mesh, and the three PCAs."""

import numpy as np
from scipy.linalg import eigh
from scipy.spatial import ConvexHull, Delaunay

from gpface.appearance.mesh import Mesh
from gpface.appearance.model import AppearanceModel, Subspace, joint_weights
from gpface.arrays import Floats, Points

PATCH_PIXELS = 5000
KEPT_VARIANCE = 0.98


def mean_shape(shapes: Points) -> Points:
    """Generalised Procrustes analysis: centred, of unit size, and as upright as the faces are."""
    centred = shapes - shapes.mean(1, keepdims=True)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    # In the plane the iteration has a closed form: this matrix's leading eigenvector.
    mean = np.linalg.eigh(centred.T @ centred.conj())[1][:, -1]
    roll = (centred @ mean.conj()).sum()
    return mean * roll / abs(roll)


def fit_mesh(shapes: Points, pixels: int = PATCH_PIXELS) -> Mesh:
    mean = mean_shape(shapes)
    planar = np.column_stack([mean.real, mean.imag])
    reference = mean * np.sqrt(pixels / ConvexHull(planar).volume)
    reference -= complex(reference.real.min() - 1, reference.imag.min() - 1)
    return Mesh(reference, Delaunay(planar).simplices)


def fit_appearance(
    mesh: Mesh, shapes: Floats, textures: Floats, *, detected: bool, variance: float = KEPT_VARIANCE
) -> AppearanceModel:
    """From normalised shapes and textures, keeping this share of the variance of each."""
    shape, texture = (
        principal_components(shapes, variance),
        principal_components(textures, variance),
    )
    combined = principal_components(joint_weights(shape, texture, shapes, textures), 1)
    return AppearanceModel(mesh, shape, texture, combined, detected)


def principal_components(samples: Floats, variance: float) -> Subspace:
    """Equation 1, through the smaller of the covariance and the Gram matrix."""
    centred = samples - samples.mean(0)
    wide = len(centred) < centred.shape[1]
    values, vectors = eigh(centred @ centred.T if wide else centred.T @ centred, driver="evd")
    values, vectors = values[::-1], vectors[:, ::-1]
    count = int(np.searchsorted(np.cumsum(values.clip(0)), variance * values.sum())) + 1
    count = min(count, int((values > max(1e-10 * values[0], 1e-20)).sum()))
    values, vectors = values[:count], vectors[:, :count].T
    components = vectors @ centred / np.sqrt(values)[:, None] if wide else vectors.copy()
    return Subspace(samples.mean(0), components, values / len(samples))
