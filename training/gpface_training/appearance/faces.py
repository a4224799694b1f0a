"""Photos with their landmarks, and their shapes and textures on a mesh."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed

from gpface.appearance.mesh import Mesh
from gpface.appearance.model import AppearanceModel
from gpface.arrays import Array, Floats, Points
from gpface.errors import GpfaceError
from gpface.files import read_file
from gpface.locator import Face, Locator
from gpface.picture import Picture
from gpface.pipeline import Pipeline
from gpface.recipes import Recipe, outlined
from gpface_store.version import sha256
from gpface_training.appearance.fit import KEPT_VARIANCE, PATCH_PIXELS, fit_appearance, fit_mesh
from gpface_training.appearance.landmark_files import landmark_file, read_landmarks
from gpface_training.data.extraction import Extraction, Outcome, extract
from gpface_training.data.photos import Photo
from gpface_training.errors import DataError
from gpface_training.framing import OUTLINE

_LEAST_FACES = 3


@dataclass(frozen=True)
class _LandmarkRecipe(Recipe):
    outline: Points

    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        return np.array([outlined(face, self.outline) for face in faces]).view(float)


@dataclass(frozen=True)
class MarkedFaces:
    """`found.features` holds each photo's landmarks, as x, y, x, y, ..."""

    found: Extraction
    detected: bool
    pipeline: Pipeline

    @property
    def landmarks(self) -> Points:
        return self.found.features.view(complex)

    def subset(self, rows: Array) -> "MarkedFaces":
        return replace(self, found=self.found.subset(rows))

    def sample(self, mesh: Mesh) -> tuple[Floats, Floats]:
        """Each face's normalised shape, and its shape-free texture."""
        count, wanted = self.landmarks.shape[1], len(mesh.reference)
        if count != wanted:
            source = landmark_file(self.found.used[0].path)
            raise DataError(
                f"{source} has {count} landmarks, but the appearance model has {wanted}."
            )

        def texture(photo: Photo, points: Points) -> Floats:
            return mesh.texture(self.pipeline.open(read_file(photo.path)).decode(), points)

        tasks = map(delayed(texture), self.found.used, self.landmarks)
        textures = Parallel(-1, require="sharedmem")(tasks)
        return mesh.normalised_shape(self.landmarks), np.array(textures)

    def mesh(self, pixels: int = PATCH_PIXELS) -> Mesh:
        if len(self.found.used) < _LEAST_FACES:
            raise DataError(f"An appearance model needs at least {_LEAST_FACES} different faces.")
        return fit_mesh(self.landmarks, pixels)

    def fit(self, pixels: int = PATCH_PIXELS, variance: float = KEPT_VARIANCE) -> AppearanceModel:
        mesh = self.mesh(pixels)
        return fit_appearance(mesh, *self.sample(mesh), detected=self.detected, variance=variance)


def mark_faces(
    photos: Sequence[Photo],
    pipeline: Pipeline,
    locator: Locator,
    detected: bool | None,
    outline: Points = OUTLINE,
) -> MarkedFaces:
    """With `detected` None, landmark files are used if most of the photos have one."""
    if detected is None:
        detected = 2 * sum(landmark_file(photo.path) is not None for photo in photos) < len(photos)
    if detected:
        found = extract(
            photos, pipeline, _LandmarkRecipe("landmarks", locator, outline), cached=True
        )
    else:
        found = _from_files(photos, pipeline)
    if not found.used:
        photo, reason = found.skipped[0]
        raise DataError(f"No photo could be used. The first is {photo.path}: {reason}")
    return MarkedFaces(found, detected, pipeline)


def _from_files(photos: Sequence[Photo], pipeline: Pipeline) -> Extraction:
    outcomes: dict[int, Outcome] = {}
    digests, counts = {}, {}
    for at, photo in enumerate(photos):
        if (path := landmark_file(photo.path)) is None:
            outcomes[at] = "It has no .pts or .asf file."
            continue
        try:
            picture = pipeline.open(content := read_file(photo.path)).decode()
        except GpfaceError as error:
            outcomes[at] = str(error)
            continue
        shape = read_landmarks(path, picture.width, picture.height)
        outcomes[at], digests[at], counts[path] = shape.view(float), sha256(content), len(shape)
    for usual, _ in Counter(counts.values()).most_common(1):
        for path, count in counts.items():
            if count != usual:
                raise DataError(f"{path} has {count} landmarks, where the others have {usual}.")
    return Extraction.of(photos, outcomes, digests)
