"""Photos with their landmarks, and their shapes and textures on a mesh."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed

from gpface.appearance.mesh import Mesh
from gpface.appearance.model import AppearanceModel, detected_landmarks
from gpface.arrays import Array, Floats, Points
from gpface.errors import GpfaceError
from gpface.files import read_file
from gpface.finder import Face
from gpface.locator import Locator
from gpface.picture import Picture
from gpface.pipeline import Pipeline
from gpface.recipes import Recipe
from gpface_training.appearance.fit import KEPT_VARIANCE, PATCH_PIXELS, fit_appearance, fit_mesh
from gpface_training.appearance.landmark_files import landmark_file, read_landmarks
from gpface_training.data.extraction import Extraction, extract
from gpface_training.data.photos import Photo
from gpface_training.errors import DataError

_LEAST_FACES = 3


@dataclass(frozen=True)
class _LandmarkRecipe(Recipe):
    def features(self, picture: Picture, faces: Sequence[Face]) -> Floats:
        return np.array([detected_landmarks(face) for face in faces]).view(float)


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
            return mesh.texture(_picture(self.pipeline, photo), points)

        tasks = map(delayed(texture), self.found.used, self.landmarks)
        textures = Parallel(-1, require="sharedmem")(tasks)
        return mesh.normalised_shape(self.landmarks), np.array(textures)

    def fit(self, pixels: int = PATCH_PIXELS, variance: float = KEPT_VARIANCE) -> AppearanceModel:
        if len(set(self.found.digests)) < _LEAST_FACES:
            raise DataError(f"An appearance model needs at least {_LEAST_FACES} different faces.")
        mesh = fit_mesh(self.landmarks, pixels)
        return fit_appearance(mesh, *self.sample(mesh), detected=self.detected, variance=variance)


def mark_faces(
    photos: Sequence[Photo], pipeline: Pipeline, locator: Locator, detected: bool | None
) -> MarkedFaces:
    """With `detected` None, landmark files are used if most of the photos have one."""
    if detected is None:
        detected = 2 * sum(landmark_file(photo.path) is not None for photo in photos) < len(photos)
    if detected:
        found = extract(photos, pipeline, _LandmarkRecipe("landmarks", locator), cached=True)
    else:
        found = _from_files(photos, pipeline)
    if not found.used:
        photo, reason = found.skipped[0]
        raise DataError(f"No photo could be used. The first is {photo.path}: {reason}")
    return MarkedFaces(found, detected, pipeline)


def _picture(pipeline: Pipeline, photo: Photo) -> Picture:
    return pipeline.open(read_file(photo.path)).decode()


def _from_files(photos: Sequence[Photo], pipeline: Pipeline) -> Extraction:
    used, shapes, skipped = [], [], []
    for photo in photos:
        if (path := landmark_file(photo.path)) is None:
            skipped.append((photo, "It has no .pts or .asf file."))
            continue
        try:
            picture = _picture(pipeline, photo)
        except GpfaceError as error:
            skipped.append((photo, str(error)))
            continue
        used.append(photo)
        shapes.append(read_landmarks(path, picture.width, picture.height))
    for usual, _ in Counter(map(len, shapes)).most_common(1):
        for photo, shape in zip(used, shapes, strict=True):
            if len(shape) != usual:
                path = landmark_file(photo.path)
                raise DataError(
                    f"{path} has {len(shape)} landmarks, where the others have {usual}."
                )
    return Extraction(used, np.array(shapes).view(float), [str(p.path) for p in used], skipped)
