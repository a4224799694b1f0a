"""Turns photos into features, in parallel, by the same code that the service runs."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel

from gpface.arrays import Array, Floats
from gpface.errors import GpfaceError
from gpface.files import read_file
from gpface.finder import Face
from gpface.picture import Picture
from gpface.pipeline import Pipeline
from gpface.recipes import Recipe
from gpface_training.data.feature_cache import FeatureCache
from gpface_training.data.photos import Photo
from gpface_training.machine import task

NO_FACE = "No face was found."
_PHOTOS_A_TASK, _BYTES_A_TASK = 32, 16 * 2**20

# Called each time a photo is done.
Progress = Callable[[], None]
# Features, or the reason why there are none.
Outcome = Floats | str


@dataclass(frozen=True)
class Extraction:
    """`features` has a row for each of `used`; `skipped` gives the reason for every other photo."""

    used: list[Photo]
    features: Floats
    digests: list[str]
    skipped: list[tuple[Photo, str]]

    @property
    def labels(self) -> Array:
        return np.array([photo.label for photo in self.used])

    def subset(self, rows: Sequence[int] | Array) -> "Extraction":
        used, digests = [self.used[at] for at in rows], [self.digests[at] for at in rows]
        return Extraction(used, self.features[list(rows)], digests, self.skipped)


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
        for index, photo in enumerate(photos):
            try:
                content = read_file(photo.path)
            except GpfaceError as error:
                finish(index, str(error))
                continue
            digests[index] = hashlib.sha256(content).hexdigest()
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

    used = [index for index in range(len(photos)) if not isinstance(outcomes[index], str)]
    return Extraction(
        used=[photos[index] for index in used],
        features=np.array([outcomes[index] for index in used]),
        digests=[digests[index] for index in used],
        skipped=[(photos[at], why) for at, why in sorted(outcomes.items()) if isinstance(why, str)],
    )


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
