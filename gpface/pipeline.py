"""From a picture to a label and a probability for each face."""

from collections.abc import Sequence

from gpface.decoding import EncodedPicture
from gpface.detectors.loading import load_detector
from gpface.errors import TooManyFacesError
from gpface.finder import Face, FaceFinder
from gpface.gaussian_process import Prediction
from gpface.limits import MIN_PROBABILITY
from gpface.model import Model
from gpface.picture import Picture
from gpface.recipes import Recipe
from gpface.results import Box, Classification, Eyes, FaceResult, ModelId, Size
from gpface.settings import Settings
from gpface.stopwatch import Stopwatch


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
        if max_faces is not None and max_faces < 1:
            raise ValueError(f"max_faces must be at least 1, not {max_faces}.")
        stopwatch = stopwatch or Stopwatch()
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
        results = []
        if faces:
            features = model.recipe.features(picture, faces)
            stopwatch.lap("encode")
            prediction = model.process.predict(features)
            results = _describe(model, picture, faces, prediction, min_probability)
            stopwatch.lap("predict")
        return Classification(
            model=ModelId(name=model.name, version=model.version),
            detector=self.detector.name,
            image=Size(width=picture.width, height=picture.height),
            faces=results,
        )


def _describe(
    model: Model,
    picture: Picture,
    faces: Sequence[Face],
    prediction: Prediction,
    min_probability: float,
) -> list[FaceResult]:
    results = []
    for face, score, variance, positive in zip(faces, *prediction, strict=True):
        x, y, width, height = face.box(picture)
        left, right = sorted(
            (round(eye.real, 1), round(eye.imag, 1)) for eye in face.points[:2].tolist()
        )
        probability = max(positive, 1 - positive)
        results.append(
            FaceResult(
                box=Box(x=x, y=y, width=width, height=height),
                eyes=Eyes(left=left, right=right),
                label=model.classes[int(score > 0)],
                probability=probability,
                uncertain=bool(probability < min_probability),
                score=score,
                variance=variance,
            )
        )
    # An edge may have cut a box down.
    return sorted(results, key=lambda result: -result.box.width * result.box.height)
