"""Runs an appearance model backwards, from parameters to a picture."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from scipy.ndimage import distance_transform_edt

from gpface.appearance.mesh import Raster
from gpface.appearance.model import AppearanceModel
from gpface.arrays import Floats, Pixels

_DEVIATIONS = (-2, 0, 2)


def render(model: AppearanceModel, parameters: Floats, size: int = 128) -> Pixels:
    """A grey face on white."""
    shape, texture = model.instance(parameters)
    patch, reference = model.mesh.patch, model.mesh.reference
    flat = np.zeros(patch.mask.shape, np.float32)
    flat[patch.mask] = texture
    # Bilinear samples on the rim reach just outside the mask, so carry the edge outward.
    flat = flat[tuple(distance_transform_edt(~patch.mask, return_indices=True)[1])]

    centred = reference - reference.mean()
    reach = max(np.abs(centred.real).max(), np.abs(centred.imag).max())
    points = shape.view(complex) * np.linalg.norm(centred) * 0.36 * size / reach
    canvas = Raster(points + size * (0.5 + 0.5j), model.mesh.triangles, size, size)
    source = canvas.warp(reference)
    picture = np.full((size, size), 255, np.uint8)
    picture[canvas.mask] = (140 + 45 * canvas.sample(flat, source.real, source.imag)).clip(0, 255)
    return picture


def mode_faces(
    model: AppearanceModel, mode: int, deviations: Sequence[int] = _DEVIATIONS, size: int = 128
) -> list[Pixels]:
    """The mean face, moved along one mode by each of `deviations`."""
    eigenvalues = model.combined.eigenvalues
    step = np.sqrt(eigenvalues) * (np.arange(len(eigenvalues)) == mode)
    return [render(model, count * step, size) for count in deviations]


def modes_figure(model: AppearanceModel, modes: int = 5) -> Figure:
    """Figure 1 of Costen and Brown, with a column for each mode."""
    modes = min(modes, len(model.combined.eigenvalues))
    figure = Figure((1.5 * modes + 0.4, 4.7), layout="constrained")
    grid = figure.subplots(len(_DEVIATIONS), modes, squeeze=False)
    for mode, column in enumerate(grid.T):
        column[0].set_title(f"mode {mode + 1}", fontsize=10)
        for axes, face in zip(column, mode_faces(model, mode), strict=True):
            axes.imshow(face, cmap="gray", vmin=0, vmax=255)
            axes.set(xticks=[], yticks=[], frame_on=False)
    for axes, deviations in zip(grid[:, 0], _DEVIATIONS, strict=True):
        axes.set_ylabel(f"{deviations:+d} s.d." if deviations else "mean")
    return figure
