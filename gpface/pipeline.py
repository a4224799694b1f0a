"""From a picture to an answer for each face."""

from collections.abc import Sequence
from typing import Any

from gpface.arrays import Floats
from gpface.classifiers import Prediction
from gpface.decoding import EncodedPicture
from gpface.detectors.loading import load_detector
from gpface.detectors.search import check_work
from gpface.errors import TooManyFacesError
from gpface.finder import FaceFinder
from gpface.images import Channels, ImageLike, picture_of
from gpface.limits import MIN_PROBABILITY
from gpface.locator import Face
from gpface.model import FeatureModel, GalleryModel, Model
from gpface.options import ClassifyOptions, SearchOptions
from gpface.picture import Picture
from gpface.pose import pose_of
from gpface.recipes import Recipe
from gpface.results import (
    Age,
    Box,
    Classification,
    Eyes,
    FaceResult,
    Identification,
    Match,
    ModelId,
    Size,
    Verdict,
)
from gpface.settings import Settings
from gpface.stopwatch import Stopwatch
from gpface.stored import load_model, opened
from gpface_store import Version
from gpface_store.store import BUNDLED


class Pipeline:
    """Safe to share between threads. Making one loads the detector and the bundled locator."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.detector = load_detector(self.settings)
        self._bundled = load_model(store=BUNDLED).recipe.locator

    def finder(self, recipe: Recipe, min_face: int | None = None) -> FaceFinder:
        # An older model's locator was not trained on this detector's false alarms.
        is_bundled = recipe.locator.network.graph == self._bundled.network.graph
        referee = None if is_bundled else self._bundled
        return FaceFinder(
            self.detector, recipe.locator, min_face or self.settings.min_face, referee
        )

    def open(self, data: bytes) -> EncodedPicture:
        return EncodedPicture(data, self.settings.max_pixels)

    def classify(
        self,
        model: FeatureModel | Version,
        image: ImageLike | EncodedPicture,
        *,
        also: Sequence[FeatureModel | Version] = (),
        channels: Channels = "rgb",
        stopwatch: Stopwatch | None = None,
        **options: Any,
    ) -> Classification:
        """`options` are `max_faces`, `min_face` and `min_probability`, as over HTTP."""
        asked, stopwatch = ClassifyOptions.checked(options), stopwatch or Stopwatch()
        first, *further = (opened(one).expecting(Model) for one in (model, *also))
        picture, faces = self._find(first, image, channels, asked, stopwatch)
        results = self.describe(first, picture, faces, further, asked.min_probability, stopwatch)
        return Classification(**self.about(first, picture), faces=results)

    def describe(
        self,
        model: Model,
        picture: Picture,
        faces: list[Face],
        also: Sequence[Model] = (),
        min_probability: float = MIN_PROBABILITY,
        stopwatch: Stopwatch | None = None,
    ) -> list[FaceResult]:
        """The answer for each of the faces that a finder has found."""
        if not faces:
            return []
        stopwatch, models = stopwatch or Stopwatch(), [model, *also]
        # Models with one recipe share its reading.
        readings = {}
        for key, recipe in {id(one.recipe): one.recipe for one in models}.items():
            adopted = self.finder(recipe).adopt(picture, faces)
            readings[key] = adopted, recipe.read(picture, adopted)
        stopwatch.lap("encode")
        first, *further = (one.judge(picture, *readings[id(one.recipe)]) for one in models)
        others = {
            one.name: _verdicts(judgement.prediction, min_probability)
            for one, judgement in zip(also, further, strict=True)
        }
        prediction, ages, second_opinion = first
        verdicts = _verdicts(prediction, min_probability)
        results = [
            FaceResult(
                **place_of(face, picture),
                **vars(verdicts[at]),
                probabilities=dict(
                    zip(model.classes, prediction.probabilities[at].tolist(), strict=True)
                ),
                score=prediction.score[at],
                variance=None if prediction.variance is None else prediction.variance[at],
                second_opinion=bool(second_opinion[at]),
                age=None if ages is None else _age(ages[at]),
                pose=pose_of(face),
                also={name: theirs[at] for name, theirs in others.items()},
            )
            for at, face in enumerate(faces)
        ]
        stopwatch.lap("predict")
        return results

    def identify(
        self,
        model: FeatureModel | Version,
        image: ImageLike | EncodedPicture,
        *,
        channels: Channels = "rgb",
        stopwatch: Stopwatch | None = None,
        **options: Any,
    ) -> Identification:
        """Which of a gallery's enrolled people each face resembles, if any."""
        people, stopwatch = opened(model).expecting(GalleryModel), stopwatch or Stopwatch()
        picture, faces = self._find(
            people, image, channels, SearchOptions.checked(options), stopwatch
        )
        matches = []
        if faces:
            labels, scores = people.gallery.match(people.recipe.features(picture, faces))
            stopwatch.lap("encode")
            matches = [
                Match(**place_of(face, picture), label=label, score=score)
                for face, label, score in zip(faces, labels.tolist(), scores.tolist(), strict=True)
            ]
        about = self.about(people, picture)
        return Identification(**about, faces=matches, threshold=people.gallery.threshold)

    def prepare(
        self,
        model: FeatureModel,
        image: ImageLike | EncodedPicture,
        channels: Channels,
        asked: SearchOptions,
    ) -> tuple[Picture, FaceFinder]:
        """Refuses a search that is past a limit."""
        picture = picture_of(image, self.settings.max_pixels, channels)
        finder = self.finder(model.recipe, asked.min_face)
        if asked.min_face:
            check_work(picture.width, picture.height, asked.min_face)
        if isinstance(image, EncodedPicture):
            image.allow_search(picture.width * picture.height * finder.scale(picture) ** 2)
        return picture, finder

    def check_count(self, faces: int) -> None:
        if faces > self.settings.max_faces:
            raise TooManyFacesError(
                f"The picture has {faces} faces; the limit is {self.settings.max_faces}. "
                "Set max_faces to get the largest ones."
            )

    def _find(
        self,
        model: FeatureModel,
        image: ImageLike | EncodedPicture,
        channels: Channels,
        asked: SearchOptions,
        stopwatch: Stopwatch,
    ) -> tuple[Picture, list[Face]]:
        picture, finder = self.prepare(model, image, channels, asked)
        pixels = finder.search_pixels(picture)
        stopwatch.lap("decode")
        proposals = finder.propose(picture, pixels)
        stopwatch.lap("detect")
        faces = finder.look_closer(picture, finder.refine(picture, proposals))[: asked.max_faces]
        stopwatch.lap("locate")
        self.check_count(len(faces))
        return picture, faces

    def about(self, model: FeatureModel, picture: Picture) -> dict[str, Any]:
        return {
            "model": ModelId(name=model.name, version=model.version),
            "detector": self.detector.name,
            "image": Size(width=picture.width, height=picture.height),
        }


def _verdicts(prediction: Prediction, min_probability: float) -> list[Verdict]:
    pairs = zip(prediction.labels.tolist(), prediction.label_probability.tolist(), strict=True)
    return [Verdict.of(label, probability, min_probability) for label, probability in pairs]


def _age(row: Floats) -> Age:
    years, low, high = map(round, row.tolist())
    return Age(years=years, low=low, high=high)


def place_of(face: Face, picture: Picture) -> dict[str, Any]:
    x, y, width, height = face.box(picture)
    left, right = sorted((eye.real, eye.imag) for eye in face.points[:2].round(1).tolist())
    return {"box": Box(x=x, y=y, width=width, height=height), "eyes": Eyes(left=left, right=right)}
