"""`gpface train --extend`: a stored model, blended with one trained on a user's photos."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gpface.arrays import Floats
from gpface.classifiers.process import ProcessClassifier
from gpface.classifiers.processes import ProcessesClassifier
from gpface.classifiers.second_opinion import SecondOpinion
from gpface.model import Model
from gpface.pipeline import Pipeline
from gpface_training.data.extraction import Extraction
from gpface_training.data.photos import Photo, relabelled
from gpface_training.data.representation import represent
from gpface_training.errors import DataError
from gpface_training.gp.blend import fit_blend
from gpface_training.gp.classifier import EPClassifier
from gpface_training.gp.served import fit_processes
from gpface_training.held_out import HeldOut, cross_validate
from gpface_training.keeping import Trained
from gpface_training.observer import Observer


def extend_model(
    photos: Sequence[Photo], pipeline: Pipeline, base: Model, observer: Observer
) -> Trained:
    _processes_of(base)
    found = represent(relabelled(photos, base.classes), pipeline, base.recipe, observer).found
    if not found.used:
        photo, reason = found.skipped[0]
        raise DataError(f"No photo could be used. The first is {photo.path}: {reason}")
    with observer.stage("Training"):
        return extend(found, base)


def extend(found: Extraction, base: Model) -> Trained:
    """Without two photos of each class there is no new model, and only the balance can move."""
    old, classes = _processes_of(base), base.classes
    labels, learns = found.numbers(classes), found.has_two_of_each(classes)
    if learns:
        fitted = fit_processes(found.features, labels, found.from_network)
        new = ProcessesClassifier.of(classes, fitted.processes_)
        *_, (tested, new_scores, other_people) = cross_validate(found, classes, _standard_scores)
    else:
        new, tested, other_people = old, found, False
        new_scores = np.zeros((len(labels), len(old.biases)))
    old_scores = old.standard_scores(tested.features)[0]
    blend = fit_blend(old, old_scores, new_scores, tested.numbers(classes), learns * len(labels))

    before = HeldOut(classes, tested, np.exp(old.log_probabilities(old_scores)), other_people)
    after = np.exp(old.log_probabilities(blend.scores(old_scores, new_scores)))
    # Scores add much as log odds do, so the two priors mix in their logarithms.
    counts = np.bincount(labels, minlength=len(classes))
    prior = np.array(base.prior) ** (1 - blend.share) * counts**blend.share
    record = {
        "method": f"A blend of {base.name} {base.version} with EM-EP on these photos",
        "share_of_new_photos": blend.share,
        "error_before": before.error,
        "prior": dict(zip(classes, (prior / prior.sum()).tolist(), strict=True)),
    }
    held_out = replace(before, probabilities=after) if learns else None
    return Trained.of(found, base.recipe, blend.classifier(old, new), record, held_out)


def _processes_of(base: Model) -> ProcessesClassifier:
    match base.classifier:
        case ProcessesClassifier():
            return base.classifier
        case ProcessClassifier(classes, process):
            return ProcessesClassifier.of(classes, [process])
        case SecondOpinion():
            raise DataError(
                f"Extending {base.name!r} would lose its second opinion. Use --extend default, or "
                "train on its network with --features backbone."
            )
    raise DataError(f"Model {base.name!r} is not a Gaussian process, so it cannot be extended.")


def _standard_scores(fitted: EPClassifier, x: Floats) -> Floats:
    score, variance, _ = fitted.predict_latent(x)
    return (score / np.sqrt(variance)).reshape(len(x), -1)
