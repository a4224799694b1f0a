"""Figure 3 of Kim et al., drawn from the mean face, and a map of the per-pixel length scales."""

from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from gpface.arrays import Floats
from gpface_training import framing
from gpface_training.gp.classifier import EPClassifier


def crops_figure(normalised: Floats, crop_a: Floats, crop_b: Floats, t: Floats) -> Figure:
    """Each argument has a row of pixels for each face; `t` labels those of crop B."""
    figure = Figure((10, 3), layout="constrained")
    *panels, last = figure.subplots(1, 4, subplot_kw={"xticks": [], "yticks": []})
    crops = {
        "Normalised": (normalised, framing.NORMALISED),
        "Crop A": (crop_a, framing.CROP_A),
        "Crop B": (crop_b, framing.CROP_B),
    }
    for axes, (name, (faces, window)) in zip(panels, crops.items(), strict=True):
        axes.imshow(faces.mean(0).reshape(window.height, window.width), cmap="gray")
        axes.set_title(f"{name}, {window.height} x {window.width}")

    shared = EPClassifier(warm_start=True, rescale=False).fit(crop_b, t)
    scales = shared.set_params(ard=True, tol=1e-3).fit(crop_b, t).kernel_.inverse_scales ** -0.5
    shown = last.imshow(scales.reshape(framing.CROP_B.height, -1), cmap="magma_r", norm=LogNorm())
    last.set_title("Length scales on crop B")
    figure.colorbar(shown, label="shorter matters more")
    return figure
