"""The sparse experiment as one self-contained HTML page, with a slider along the path."""

import io
import json
from importlib.resources import files
from typing import Any

import numpy as np
from PIL import Image

from gpface.arrays import Floats
from gpface_training.appearance.draw import modes_figure, render
from gpface_training.reporting import html
from gpface_training.sparse import figures
from gpface_training.sparse.classifier import SparsePathClassifier
from gpface_training.sparse.experiment import Experiment
from gpface_training.sparse.study import Study

_DEVIATIONS = 3


def summary(study: Study) -> str:
    photos, features = study.parameters.shape
    landmarks = f"{len(study.appearance.mesh.reference)} landmarks"
    return (
        f"{photos} photos with {len(study.classes)} labels, in {len(study.folds)} folds in all. "
        f"The appearance model, {study.origin}, has {features} features and "
        f"{landmarks} ({'detected' if study.appearance.detected else 'from files'})."
    )


def html_report(study: Study, result: Experiment, label: str) -> str:
    """`label` chooses the classifier that Figure 2 and the slider follow."""
    index = study.classes.index(label)
    fitted = SparsePathClassifier(theta=0).fit(study.parameters, study.labels == index)
    curve = min(index, len(result.test_error) - 1)
    stops = [
        _stop(study, fitted, theta)
        | {"training": result.training_error[curve, at], "test": result.test_error[curve, at]}
        for at, theta in enumerate(result.thetas)
    ]
    slider = (files(__package__) / "slider.html").read_text(encoding="utf-8")
    return html.page(
        "gpface sparse classifiers",
        html.paragraph(summary(study)),
        slider.replace("STOPS", json.dumps(stops)).replace("LABEL", html.text(label)),
        html.section(
            "Figure 1: modes of variation",
            "The first features, as faces.",
            modes_figure(study.appearance),
        ),
        html.side_by_side(
            html.section(
                "Figure 2: weights along the path",
                f"{label} against the rest, with equal priors.",
                figures.weights_figure(fitted.paths_[0]),
            ),
            html.section(
                "Figure 3: errors along the path",
                "The mean over labels and folds, with equal priors.",
                figures.errors_figure(result),
            ),
            html.section(
                "Figure 4: errors against the priors",
                "At the highest and lowest knot with the fewest training errors.",
                figures.priors_figure(result),
            ),
            html.section(
                "Figure 5: use of each feature",
                "With PCA priors, at the lowest knot with the fewest training errors.",
                figures.usage_figure(result),
            ),
        ),
        html.table(figures.errors_table(result)),
    )


def _stop(study: Study, fitted: SparsePathClassifier, theta: float) -> dict[str, Any]:
    path = fitted.paths_[0]
    weights, _ = path.at(max(theta, path.thetas[-1]))
    in_use = sorted(np.flatnonzero(weights).tolist(), key=lambda feature: -abs(weights[feature]))
    step = _DEVIATIONS * fitted.scaler_.scale_ * weights / (np.linalg.norm(weights) or 1)
    return {
        "theta": theta,
        "features": [[feature + 1, weights[feature]] for feature in in_use],
        "faces": [_face(study, fitted.scaler_.mean_ + sign * step) for sign in (-1, 1)],
    }


def _face(study: Study, parameters: Floats) -> str:
    Image.fromarray(render(study.appearance, parameters)).save(
        jpeg := io.BytesIO(), "JPEG", quality=90
    )
    return html.data_uri("image/jpeg", jpeg.getvalue())
