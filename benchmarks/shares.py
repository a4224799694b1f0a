"""How near `estimate_shares` comes to the truth, and how often its interval covers it.

DATA holds the unpacked sets. Each photo is classified once as it is, and once for each blur. From
the faces that were found, audiences are drawn with replacement, with exactly 10 to 90% women.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.accuracy import held_out_sets
from benchmarks.degradation import blurred, central_face
from benchmarks.timing import print_markdown
from gpface import Pipeline, estimate_shares, load_model
from gpface.model import Model
from gpface.results import Classification, FaceResult
from gpface.threads import use_one_thread_per_picture
from gpface_training.data.photos import Photo

# The Gaussian's standard deviation, as a share of the face's width.
BLURS = (0.0, 0.02, 0.05)
FACES, DRAWS, MOST_PHOTOS = 200, 12, 600
CLASS = "female"

# For each true label, the probabilities that its faces got.
Answers = dict[str, list[dict[str, float]]]


def _labelled_face(result: Classification) -> FaceResult | None:
    """In a portrait it may lie wholly above the middle."""
    middle = result.image.width / 2
    in_line = (face for face in result.faces if 0 < middle - face.box.x < face.box.width)
    return central_face(result) or next(in_line, None)


def classify_once(
    pipeline: Pipeline, model: Model, photos: Sequence[Photo], blurs: Sequence[float] = BLURS
) -> dict[float, Answers]:
    found: dict[float, Answers] = {blur: {name: [] for name in model.classes} for blur in blurs}
    for photo in photos:
        image = Image.open(photo.path).convert("RGB")
        if not (sharp := _labelled_face(pipeline.classify(model, image))):
            continue
        for blur in blurs:
            copy = blurred(image, sharp.box, blur) if blur else None
            if face := _labelled_face(pipeline.classify(model, copy)) if copy else sharp:
                found[blur][photo.label].append(face.probabilities)
    return found


def measure(answers: Answers, model: Model) -> list[str]:
    """The mean error of counting labels and of the estimate; the interval's coverage and width."""
    rng, trials = np.random.default_rng(0), []
    for truth in np.repeat(np.arange(1, 10) / 10, DRAWS):
        audience = [
            faces[at]
            for name, faces in answers.items()
            for at in rng.choice(len(faces), round(FACES * (truth if name == CLASS else 1 - truth)))
        ]
        counted = np.mean([face[CLASS] > 0.5 for face in audience])
        share = estimate_shares(audience, model)[CLASS]
        errors = abs(counted - truth), abs(share.estimate - truth)
        trials.append([*errors, share.low <= truth <= share.high, share.high - share.low])
    return [f"{100 * mean:.1f}" for mean in np.array(trials).mean(0)]


def main(data: Path) -> None:
    use_one_thread_per_picture()
    pipeline, model, rows = Pipeline(), load_model(), []
    for name, photos in held_out_sets(data).items():
        sample = np.random.default_rng(0).permutation(len(photos))[:MOST_PHOTOS]
        for blur, answers in classify_once(pipeline, model, [photos[at] for at in sample]).items():
            found = sum(map(len, answers.values()))
            rows.append([name, f"{blur:.0%}", found, *measure(answers, model)])
    header = ["Error of counting", "Error of the estimate", "Covered, %", "Interval's width"]
    print_markdown(["Set", "Blur", "Faces", *header], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
