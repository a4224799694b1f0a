"""Small pictures of the faces that a report names."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from gpface.alignment import Similarity, Window, crop
from gpface.arrays import Pixels
from gpface.errors import GpfaceError
from gpface.files import read_file
from gpface.pipeline import Pipeline
from gpface_training.evaluation.photo_results import PhotoResult

_SIDE, _MARGIN, _BACKDROP = 128, 1.4, 240


def thumbnails(photos: Sequence[PhotoResult], pipeline: Pipeline) -> list[Pixels]:
    """The face that was judged, or the whole picture if none was found."""
    return Parallel(-1, require="sharedmem")(delayed(_thumbnail)(one, pipeline) for one in photos)


def _thumbnail(photo: PhotoResult, pipeline: Pipeline) -> Pixels:
    try:
        picture = pipeline.open(read_file(Path(photo.file))).decode()
    except GpfaceError:
        # A file that has gone since it was judged must not cost the whole report.
        return np.full((_SIDE, _SIDE), _BACKDROP, np.uint8)
    x, y, width, height = (
        photo.answer.box if photo.answer else (0, 0, picture.width, picture.height)
    )
    square = Similarity(complex(x + width / 2, y + height / 2), max(width, height))
    return crop(picture, square, Window(_SIDE, _SIDE, _MARGIN if photo.answer else 1), _BACKDROP)
