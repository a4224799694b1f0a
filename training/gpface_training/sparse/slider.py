"""The report's slider along one label's path, with the faces and figures that follow it."""

import json
from importlib.resources import files
from typing import Any

import numpy as np

from gpface.arrays import Floats
from gpface_training.appearance.draw import mode_faces, render
from gpface_training.reporting import html
from gpface_training.sparse import figures
from gpface_training.sparse.classifier import SparsePathClassifier
from gpface_training.sparse.experiment import Experiment
from gpface_training.sparse.study import Study

_DEVIATIONS, _SMALL_FACE = 3, 80


def slider(study: Study, result: Experiment, fitted: SparsePathClassifier, label: str) -> str:
    """`fitted` tells `label` from the rest."""
    index, path = study.classes.index(label), fitted.paths_[0]
    curve, share = min(index, len(result.test_error) - 1), np.mean(study.labels == index)
    guessing = float(min(share, 1 - share))
    weights = figures.weights_at(path, result.thetas)
    stops = [
        _stop(study, fitted, weights[at])
        | {"training": result.training_error[curve, at], "test": result.test_error[curve, at]}
        | {"theta": theta}
        for at, theta in enumerate(result.thetas)
    ]
    drawings = {
        feature + 1: [
            html.jpeg_uri(face)
            for face in mode_faces(study.appearance, feature, (-2, 2), _SMALL_FACE)
        ]
        for feature in np.flatnonzero(weights.any(0)).tolist()
    }
    charts = html.side_by_side(
        html.section(
            "Figure 2: weights along the path",
            "A line leaves zero where its feature comes in, and the first to leave matter most. "
            "Above zero, more of the feature speaks for the label. The upright line is the "
            "slider's place.",
            figures.weights_figure(path, result),
        ),
        html.section(
            "Figure 3: errors along the path",
            "Look for where the test error levels off, well below guessing. Features that come "
            "in after that fit the training photos and help no others.",
            figures.errors_figure(result, curve, guessing),
        ),
    )
    data = {"stops": stops, "drawings": drawings, "guessing": guessing}
    parts = {"label": html.text(label), "figures": charts, "data": json.dumps(data)}
    parts["first"] = str(result.test_error[curve].argmin())
    # Split once, so that a label is never taken for a gap in the template.
    pieces = (files(__package__) / "slider.html").read_text(encoding="utf-8").split("@")
    return "".join(parts[piece] if at % 2 else piece for at, piece in enumerate(pieces))


def _stop(study: Study, fitted: SparsePathClassifier, weights: Floats) -> dict[str, Any]:
    in_use = sorted(np.flatnonzero(weights).tolist(), key=lambda feature: -abs(weights[feature]))
    step = _DEVIATIONS * fitted.scaler_.scale_ * weights / (np.linalg.norm(weights) or 1)
    faces = (render(study.appearance, fitted.scaler_.mean_ + sign * step) for sign in (-1, 1))
    return {
        "features": [[feature + 1, float(f"{weights[feature]:.2g}")] for feature in in_use],
        "faces": list(map(html.jpeg_uri, faces)),
    }
