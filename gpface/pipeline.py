"""From a picture to an answer for each face."""

from typing import Any, NamedTuple

import numpy as np

from gpface.arrays import Floats
from gpface.decoding import EncodedPicture
from gpface.detectors.loading import load_detector
from gpface.errors import TooManyFacesError
from gpface.finder import Face, FaceFinder
from gpface.limits import MIN_PROBABILITY, UNKNOWN_PERSON
from gpface.model import Model
from gpface.picture import Picture
from gpface.recipes import Recipe
from gpface.results import (
    Box,
    Classification,
    Eyes,
    FaceResult,
    Identification,
    Match,
    ModelId,
    Size,
)
from gpface.settings import Settings
from gpface.stopwatch import Stopwatch


class _Analysis(NamedTuple):
    about: dict[str, Any]
    places: list[dict[str, Any]]
    features: Floats


class Pipeline:
    """Safe to share between threads. Making one loads the detector."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.detector = load_detector(self.settings)

    def finder(self, recipe: Recipe) -> FaceFinder:
        return FaceFinder(self.detector, recipe.locator, self.settings.min_face)

    def open(self, data: bytes) -> EncodedPicture:
        return EncodedPicture(data, self.settings.max_pixels)

    def classify(
        self,
        model: Model,
        image: bytes | EncodedPicture,
        *,
        max_faces: int | None = None,
        min_probability: float = MIN_PROBABILITY,
        stopwatch: Stopwatch | None = None,
    ) -> Classification:
        """`image` is the content of a picture file. `max_faces` keeps the largest faces."""
        classifier, stopwatch = model.two_class(), stopwatch or Stopwatch()
        about, places, features = self._analyse(model, image, max_faces, stopwatch)
        faces = []
        if places:
            score, variance, _ = prediction = classifier.predict(features)
            probability = prediction.label_probability.tolist()
            faces = [
                FaceResult(
                    **place,
                    label=model.classes[int(score[index] > 0)],
                    probability=probability[index],
                    uncertain=probability[index] < min_probability,
                    score=score[index],
                    variance=None if variance is None else variance[index],
                )
                for index, place in enumerate(places)
            ]
            stopwatch.lap("predict")
        return Classification(**about, faces=faces)

    def identify(
        self,
        model: Model,
        image: bytes | EncodedPicture,
        *,
        max_faces: int | None = None,
        stopwatch: Stopwatch | None = None,
    ) -> Identification:
        """Which of a gallery's enrolled people each face resembles, if any."""
        gallery = model.gallery()
        about, places, features = self._analyse(model, image, max_faces, stopwatch or Stopwatch())
        faces = []
        for place, scores in zip(places, map(gallery.scores, features), strict=True):
            known = scores.max() >= gallery.threshold
            label = model.classes[scores.argmax()] if known else UNKNOWN_PERSON
            faces.append(Match(**place, label=label, score=scores.max()))
        return Identification(**about, faces=faces, threshold=gallery.threshold)

    def _analyse(
        self,
        model: Model,
        image: bytes | EncodedPicture,
        max_faces: int | None,
        stopwatch: Stopwatch,
    ) -> _Analysis:
        if max_faces is not None and max_faces < 1:
            raise ValueError(f"max_faces must be at least 1, not {max_faces}.")
        finder = self.finder(model.recipe)
        picture = (image if isinstance(image, EncodedPicture) else self.open(image)).decode()
        pixels = finder.search_pixels(picture)
        stopwatch.lap("decode")
        proposals = finder.propose(picture, pixels)
        stopwatch.lap("detect")
        faces = finder.refine(picture, proposals)[:max_faces]
        stopwatch.lap("locate")
        if len(faces) > self.settings.max_faces:
            raise TooManyFacesError(
                f"The picture has {len(faces)} faces; the limit is {self.settings.max_faces}. "
                "Set max_faces to get the largest ones."
            )
        features = model.recipe.features(picture, faces) if faces else np.empty(0)
        stopwatch.lap("encode")
        about = {
            "model": ModelId(name=model.name, version=model.version),
            "detector": self.detector.name,
            "image": Size(width=picture.width, height=picture.height),
        }
        return _Analysis(about, [_place(face, picture) for face in faces], features)


def _place(face: Face, picture: Picture) -> dict[str, Any]:
    x, y, width, height = face.box(picture)
    left, right = sorted((eye.real, eye.imag) for eye in face.points[:2].round(1).tolist())
    return {"box": Box(x=x, y=y, width=width, height=height), "eyes": Eyes(left=left, right=right)}
