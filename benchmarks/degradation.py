"""What happens to the probability as test faces are spoilt step by step, and when mirrored."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from benchmarks.timing import print_markdown
from gpface import load_model
from gpface.model import Model
from gpface.pipeline import Pipeline
from gpface.results import Box, Classification, FaceResult
from gpface.threads import use_one_thread_per_picture
from gpface_training.data.photos import Photo, read_photos

Fault = Callable[[Image.Image, Box, float], Image.Image]


def tiny(image: Image.Image, box: Box, width: float) -> Image.Image:
    """Shrunk until the face is `width` pixels wide, and enlarged again so that it is searched."""
    small = [round(side * width / box.width) for side in image.size]
    return image.resize((small[0], small[1])).resize(image.size)


def blurred(image: Image.Image, box: Box, share: float) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur(share * box.width))


def dark(image: Image.Image, _: Box | None, gain: float) -> Image.Image:
    noise = np.random.default_rng(0).normal(0, 2, (image.height, image.width, 3))
    return Image.fromarray((gain * np.asarray(image) + noise).round().clip(0, 255).astype(np.uint8))


def covered(image: Image.Image, box: Box, share: float) -> Image.Image:
    bottom = box.y + box.height
    corners = box.x, bottom - share * box.height, box.x + box.width, bottom
    ImageDraw.Draw(copy := image.copy()).rectangle(corners, fill=(150, 170, 190))
    return copy


STEPS: dict[str, tuple[Fault, tuple[float, ...]]] = {
    "{:g} pixels wide": (tiny, (24, 12, 8, 5)),
    "blur of {:.0%} of the width": (blurred, (0.02, 0.05, 0.08, 0.12)),
    "{:.0%} of the light, with noise": (dark, (0.25, 0.06, 0.03, 0.01)),
    "lower {:.0%} covered": (covered, (0.25, 0.45, 0.6, 0.75)),
}


def central_face(result: Classification) -> FaceResult | None:
    x, y = result.image.width / 2, result.image.height / 2
    covering = (
        f for f in result.faces if 0 < x - f.box.x < f.box.width and 0 < y - f.box.y < f.box.height
    )
    return next(covering, None)


class Trial:
    def __init__(self, pipeline: Pipeline, model: Model, photos: Sequence[Photo]) -> None:
        self._pipeline, self._model = pipeline, model
        self._faces = []
        for photo in photos:
            image = Image.open(photo.path).convert("RGB")
            if face := self._central_face(image):
                self._faces.append((image, face, photo.label))

    def measure(self, fault: Fault, level: float) -> dict[str, float]:
        """Shares of all the faces; probability and accuracy are of those still found."""
        answers = [
            (self._central_face(fault(image, f.box, level)), truth)
            for image, f, truth in self._faces
        ]
        found = [
            (face.probability, face.label == truth, not face.uncertain)
            for face, truth in answers
            if face
        ]
        probability, right, sure = np.array(found).reshape(-1, 3).T
        return {
            "Found": len(found) / len(answers),
            "Mean probability": probability.sum() / max(1, len(found)),
            "Right": right.sum() / max(1, len(found)),
            "Not uncertain": sure.sum() / len(answers),
            "Sure but wrong": (sure * (1 - right)).sum() / len(answers),
        }

    def changed_by_a_mirror(self) -> list[float]:
        """The probability of each answer whose label changes."""
        mirrored = (
            (self._central_face(ImageOps.mirror(image)), face) for image, face, _ in self._faces
        )
        return [
            face.probability for other, face in mirrored if not other or other.label != face.label
        ]

    def _central_face(self, image: Image.Image) -> FaceResult | None:
        return central_face(self._pipeline.classify(self._model, image))


def main(data: Path) -> None:
    use_one_thread_per_picture()
    trial = Trial(Pipeline(), load_model(), read_photos(data))
    results = {"untouched": trial.measure(lambda image, *_: image, 0)}
    for name, (fault, levels) in STEPS.items():
        results |= {name.format(level): trial.measure(fault, level) for level in levels}
    rows = [
        [name, *(f"{100 * share:.1f}" for share in row.values())] for name, row in results.items()
    ]
    print_markdown(["Face", *results["untouched"]], rows)
    print(f"Probabilities of the labels that a mirror changes: {trial.changed_by_a_mirror()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
