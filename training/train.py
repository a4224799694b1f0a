"""From a user's labelled photos to a stored model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

from gpface.arrays import Floats
from gpface.gaussian_process import GaussianProcess
from gpface.model import Model
from training.data.extraction import Extraction
from training.data.photos import Photo
from training.errors import DataError
from training.gp.classifier import MAX_EXACT, EPClassifier
from training.gp.extend import extend

_LEAST_OF_A_CLASS = 2


@dataclass(frozen=True)
class Trained:
    process: GaussianProcess
    # Goes into the manifest, so it holds no file names.
    record: dict[str, Any]


def distinct_faces(found: Extraction) -> Extraction:
    """Copies of one file count once; copies under different labels are refused."""
    first_of: dict[str, int] = {}
    skipped = list(found.skipped)
    for index, (photo, digest) in enumerate(zip(found.used, found.digests, strict=True)):
        first = found.used[first_of.setdefault(digest, index)]
        if first.label != photo.label:
            raise DataError(
                f"{photo.origin}: this picture is labelled {photo.label!r}, "
                f"but a copy of it is labelled {first.label!r} at {first.origin}."
            )
        if first is not photo:
            skipped.append((photo, f"It is a copy of {first.path}."))
    kept = list(first_of.values())
    return Extraction(
        [found.used[at] for at in kept], found.features[kept], list(first_of), skipped
    )


def check_enough(found: Extraction, classes: Sequence[str], least: int = _LEAST_OF_A_CLASS) -> None:
    counts = Counter(photo.label for photo in found.used)
    for label in classes:
        if counts[label] < least:
            lost = [f" {photo.path}: {why}" for photo, why in found.skipped if photo.label == label]
            raise DataError(
                f"{label!r} has {counts[label]} usable faces, and at least {least} are needed."
                + (f" {len(lost)} were skipped, such as{lost[0]}" if lost else "")
            )


def signs_of(photos: Sequence[Photo], classes: tuple[str, str]) -> Floats:
    return np.array([1.0 if photo.label == classes[1] else -1.0 for photo in photos])


def train_process(found: Extraction, classes: tuple[str, str]) -> Trained:
    check_enough(found, classes)
    classifier = EPClassifier().fit(found.features, signs_of(found.used, classes))
    return Trained(classifier.process_, record_of(classifier) | _data_record(found))


def extend_process(base: Model, found: Extraction) -> Trained:
    if not 0 < len(found.used) <= MAX_EXACT:
        raise DataError(
            f"From 1 to {MAX_EXACT} faces can be added to a model, not {len(found.used)}."
        )
    process, result = extend(base.process, found.features, signs_of(found.used, base.classes))
    record = {
        "method": f"EP, added to {base.name} {base.version}",
        "log_evidence": result.posterior.log_evidence,
        "leave_one_out_error": result.posterior.tilted.leave_one_out_error(),
        "converged": result.converged,
    }
    return Trained(process, record | _data_record(found))


def record_of(classifier: EPClassifier) -> dict[str, Any]:
    return {
        "method": "EM-EP, then sparse EP" if classifier.sparse_ else "EM-EP",
        "log_evidence": classifier.log_evidence_,
        "leave_one_out_error": classifier.loo_error_,
        "converged": classifier.converged_,
    }


def _data_record(found: Extraction) -> dict[str, Any]:
    return {
        "faces": dict(Counter(photo.label for photo in found.used)),
        "skipped": len(found.skipped),
        "gpface": version("gpface"),
    }
