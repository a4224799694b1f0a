"""What 50 photos of one's own add to the bundled model, and how `enrol` treats strangers.

DATA holds the unpacked sets. Nothing that is fitted here is kept.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import log_loss

from benchmarks.timing import print_markdown
from gpface import load_model
from gpface.classifiers.process import ProcessClassifier
from gpface.gallery import Gallery
from gpface.model import Model
from gpface.pipeline import Pipeline
from gpface_training import EPClassifier
from gpface_training.data.extraction import extract
from gpface_training.data.folds import people_of
from gpface_training.data.photos import read_photos
from gpface_training.data.representation import by_own_appearance
from gpface_training.gp.extend import extend
from gpface_training.train import enrol, signs_of

_OWN_PHOTOS, _DRAWS = 50, 20


def extension_row(folder: Path, pipeline: Pipeline, model: Model) -> list[str]:
    assert isinstance(model.classifier, ProcessClassifier)
    base = model.classifier.process
    found = extract(read_photos(folder), pipeline, model.recipe)
    x, t, people = found.features, signs_of(found, model.classes), people_of(found.used)
    scores = []
    for seed in range(_DRAWS):
        own = np.argsort(np.random.default_rng(seed).permutation(len(t))[people])[:_OWN_PHOTOS]
        rest = ~np.isin(people, people[own])
        processes = (
            base,
            extend(base, x[own], t[own])[0],
            EPClassifier().fit(x[own], t[own]).process_,
        )
        positives = (process.predict(x[rest]).positive_probability for process in processes)
        scores.append(
            [(np.mean((p > 0.5) == (t[rest] > 0)), log_loss(t[rest], p)) for p in positives]
        )
    return [folder.name, *(f"{100 * right:.1f}%, {loss:.3f}" for right, loss in np.mean(scores, 0))]


def stranger_row(folder: Path, pipeline: Pipeline, model: Model) -> list[str]:
    """Each half of the people is enrolled in turn, on seven photos each."""
    photos = read_photos(folder)
    names = sorted({photo.label for photo in photos})
    named_right, misnamed, accepted = [], [], []
    for enrolled in (names[::2], names[1::2]):
        own = [p for name in enrolled for p in [p for p in photos if p.label == name][:7]]
        trained = enrol(by_own_appearance(own, pipeline, model.recipe.locator))
        gallery = trained.classifier
        assert isinstance(gallery, Gallery)
        tested = extract([photo for photo in photos if photo not in own], pipeline, trained.recipe)
        (given, scores), known = gallery.match(tested.features), np.isin(tested.labels, enrolled)
        matched, right = scores >= gallery.threshold, given == tested.labels
        named_right += list((matched & right)[known])
        misnamed += list((matched & ~right)[known])
        accepted += list(matched[~known])
    return [
        folder.name,
        *(f"{np.mean(x):.1%} of {len(x)}" for x in (named_right, misnamed, accepted)),
    ]


def main(data: Path) -> None:
    pipeline, model = Pipeline(), load_model()
    rows = [
        extension_row(data / name, pipeline, model)
        for name in ("london", "lfw", "utkface", "fairface448")
    ]
    print_markdown(["Set", "Bundled: right, log loss", "With 50 added", "The 50 alone"], rows)
    rows = [stranger_row(data / name, pipeline, model) for name in ("orl", "imm")]
    print_markdown(
        ["Set", "Enrolled, named right", "Enrolled, misnamed", "Strangers accepted"], rows
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
