"""Reads format 1 as format 2.

Format 1 left some numbers to the code. They are written out here, and must never change.
"""

import numpy as np

from gpface.stored.parts import array_file
from gpface_store.version import Manifest

_TEMPLATE = np.array([-0.181 - 0.203j, 0.181 - 0.203j, 0.012j, -0.153 + 0.18j, 0.153 + 0.18j])
_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_OUTLINE = 0.37 * np.cos(_ANGLES) + 1j * (0.48 * np.sin(_ANGLES) - 0.05)
_LOCATOR = {
    "network": "locator.onnx",
    "window": {"width": 48, "height": 48, "span": 1.1, "centre_y": 0.0},
    "template": {"points": "template.npy"},
    "oval": {"width": 0.79, "height": 1.08, "centre_y": -0.07},
    "pass_marks": [-4.0, -2.0, 0.0],
    "settled": 0.03,
    "whole_picture_odds": -3.0,
}


def migrate(manifest: Manifest, files: dict[str, bytes]) -> tuple[Manifest, dict[str, bytes]]:
    recipe, classifier = manifest["recipe"] | {"locator": _LOCATOR}, manifest["classifier"]
    arrays = {"template.npy": _TEMPLATE, "outline.npy": _OUTLINE}
    match recipe["kind"]:
        case "encoder":
            recipe["encoder"] = "encoder.onnx"
        case "pixels":
            recipe |= {"cut_width": 128, "contrast_floor": 1.0}
        case "appearance":
            recipe |= {"appearance": _appearance(recipe.pop("detected")), "outline": "outline.npy"}
    if classifier and classifier["kind"] == "gaussian_process":
        arrays["inverse_scales.npy"] = np.array(classifier["inverse_scales"])
        process = _files("support", "alpha", "labels", "variance_factor", "variance_signs")
        kernel = classifier | _files("inverse_scales")
        classifier = classifier | {"process": classifier | process | {"kernel": kernel}}
    elif classifier:
        classifier = classifier | _files("weights", "biases")
    added = {name: array_file(array) for name, array in arrays.items()}
    return manifest | {"format": 2, "recipe": recipe, "classifier": classifier}, files | added


def _appearance(detected: bool) -> Manifest:
    subspaces = {
        name: _files("mean", "components", "eigenvalues", prefix=f"{name}_")
        for name in ("shape", "texture", "combined")
    }
    return {
        "mesh": _files("reference", "triangles", prefix="mesh_"),
        "detected": detected,
    } | subspaces


def _files(*names: str, prefix: str = "") -> dict[str, str]:
    return {name: f"{prefix}{name}.npy" for name in names}
