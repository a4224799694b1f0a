"""Turns photos into features, in parallel, by the same code that the service runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel

from gpface.arrays import Array, Floats
from gpface.errors import GpfaceError
from gpface.files import read_file
from gpface.locator import Face
from gpface.picture import Picture
from gpface.pipeline import Pipeline
from gpface.recipes import BackboneRecipe, EncoderRecipe, Recipe
from gpface_store.version import sha256
from gpface_training.data.copies import copies_among
from gpface_training.data.feature_cache import FeatureCache
from gpface_training.data.photos import Photo
from gpface_training.machine import task
from gpface_training.observer import Progress

NO_FACE = "No face was found."
_PHOTOS_A_TASK, _BYTES_A_TASK = 32, 16 * 2**20

# Features, or the reason why there are none.
Outcome = Floats | str


@dataclass(frozen=True)
class Extraction:
    """`features` has a row for each of `used`. Every other photo is listed with its reason."""

    used: list[Photo]
    features: Floats
    failed: list[tuple[Photo, str]]
    copies: list[tuple[Photo, str]]
    # One of a network's features can mean something alone, as a pixel cannot.
    from_network: bool = False

    @classmethod
    def of(
        cls, photos: Sequence[Photo], outcomes: Mapping[int, Outcome], digests: Mapping[int, str]
    ) -> "Extraction":
        """Both mappings go by a photo's place in `photos`. A later copy needs no outcome."""
        copies = copies_among(photos, digests)
        rest = [(photo, outcomes[at]) for at, photo in enumerate(photos) if at not in copies]
        return cls(
            used=[photo for photo, outcome in rest if not isinstance(outcome, str)],
            features=np.array([outcome for _, outcome in rest if not isinstance(outcome, str)]),
            failed=[(photo, outcome) for photo, outcome in rest if isinstance(outcome, str)],
            copies=[(photos[at], reason) for at, reason in sorted(copies.items())],
        )

    @property
    def skipped(self) -> list[tuple[Photo, str]]:
        return self.failed + self.copies

    @property
    def labels(self) -> Array:
        return np.array([photo.label for photo in self.used], str)

    @property
    def names_people(self) -> bool:
        return any(photo.cell("person") for photo in self.used)

    def numbers(self, classes: Sequence[str]) -> Array:
        """Each label's place in `classes`."""
        places = {label: at for at, label in enumerate(classes)}
        return np.array([places[photo.label] for photo in self.used], int)

    def has_two_of_each(self, classes: Sequence[str]) -> bool:
        """The least that can be cross-validated."""
        return bool(np.bincount(self.numbers(classes), minlength=len(classes)).min() >= 2)

    def subset(self, rows: Array) -> "Extraction":
        return replace(self, used=[self.used[at] for at in rows], features=self.features[rows])


def extract(
    photos: Sequence[Photo],
    pipeline: Pipeline,
    recipe: Recipe,
    progress: Progress = lambda: None,
    *,
    cached: bool = False,
) -> Extraction:
    """Files are read here and sent with the tasks, so a cluster needs no shared disk."""
    cache = FeatureCache(pipeline, recipe) if cached else None
    outcomes: dict[int, Outcome] = {}
    digests: dict[int, str] = {}

    def finish(index: int, outcome: Outcome) -> None:
        outcomes[index] = outcome
        progress()

    def batches() -> Iterator[dict[int, bytes]]:
        batch: dict[int, bytes] = {}
        first_with: dict[str, int] = {}
        for index, photo in enumerate(photos):
            try:
                content = read_file(photo.path)
            except GpfaceError as error:
                finish(index, str(error))
                continue
            digests[index] = sha256(content)
            if first_with.setdefault(digests[index], index) != index:
                progress()
                continue
            if cache and (known := cache.get(digests[index])) is not None:
                finish(index, known)
                continue
            batch[index] = content
            if len(batch) == _PHOTOS_A_TASK or sum(map(len, batch.values())) > _BYTES_A_TASK:
                yield batch
                batch = {}
        yield batch

    # Threads suffice locally: the decoders and the networks release the interpreter's lock.
    parallel = Parallel(n_jobs=-1, prefer="threads", batch_size=1, return_as="generator")
    for done in parallel(task(_extract_each, batch, pipeline, recipe) for batch in batches()):
        for index, outcome in done.items():
            if cache and not isinstance(outcome, str):
                cache.put(digests[index], outcome)
            finish(index, outcome)

    from_network = isinstance(recipe, EncoderRecipe | BackboneRecipe)
    return replace(Extraction.of(photos, outcomes, digests), from_network=from_network)


def labelled_face(picture: Picture, faces: Sequence[Face]) -> Face:
    """The face that a photo's label is about: large, and near the middle."""
    middle = complex(picture.width, picture.height) / 2
    return min(
        faces, key=lambda face: (abs(face.placement.centre - middle) + abs(middle) / 4) / face.width
    )


def _extract_each(
    contents: dict[int, bytes], pipeline: Pipeline, recipe: Recipe
) -> dict[int, Outcome]:
    return {index: _extract_one(content, pipeline, recipe) for index, content in contents.items()}


def _extract_one(content: bytes, pipeline: Pipeline, recipe: Recipe) -> Outcome:
    try:
        picture = pipeline.open(content).decode()
        faces = pipeline.finder(recipe).find(picture)
        return recipe.features(picture, [labelled_face(picture, faces)])[0] if faces else NO_FACE
    except GpfaceError as error:
        return str(error)
