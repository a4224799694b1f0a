"""From one frame's faces to the next one's. A scene is never changed, so a step may be retried."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gpface.decoding import EncodedPicture
from gpface.images import ImageLike
from gpface.locator import Face
from gpface.model import Model
from gpface.options import ClassifyOptions
from gpface.picture import Picture
from gpface.pipeline import Pipeline
from gpface.stopwatch import Stopwatch
from gpface.video.changes import thumbnail_of
from gpface.video.search import Searches, search
from gpface.video.sighting import Sighting, follow


@dataclass(frozen=True)
class Scene:
    # Largest first.
    sightings: list[Sighting]
    # None if the next frame needs a full search.
    searches: Searches | None
    # The frame's size and the models' versions. If either changes, nothing carries over.
    setting: tuple[object, ...]


def next_scene(
    pipeline: Pipeline,
    models: Sequence[Model],
    image: ImageLike | EncodedPicture,
    asked: ClassifyOptions,
    last: Scene | None,
    now: float,
    stopwatch: Stopwatch,
) -> tuple[Picture, Scene]:
    """An array's colours are in OpenCV's order."""
    picture, finder = pipeline.prepare(models[0], image, "bgr", asked)
    scale = finder.scale(picture)
    setting = picture.width, picture.height, *(one.version for one in models)
    if not last or last.setting != setting:
        last = Scene([], None, setting)
    # The finest level first, since a JPEG's coarser ones then need no decoding of their own.
    steps = (abs(finder.locator.window.step(one.face.placement)) for one in last.sightings)
    picture.level_for(min([1 / scale, *steps]))
    stopwatch.lap("decode")

    followed = follow(picture, last.sightings, now)
    followed = [one for one in followed if one.face.width >= (finder.min_face or 0)]
    stopwatch.lap("locate")
    earlier = last.searches if len(followed) == len(last.sightings) else None
    new, searches = search(finder, picture, thumbnail_of(picture, scale), followed, earlier, now)
    stopwatch.lap("detect")

    found: list[tuple[Face, Sighting | None]] = [(one.face, one) for one in followed]
    found += [(face, None) for face in new]
    if len(found) > 1:
        found.sort(key=lambda pair: -math.prod(pair[0].box(picture)[2:]))
    kept = found[: asked.max_faces]
    pipeline.check_count(len(kept))
    due = [at for at, (_, before) in enumerate(kept) if not before or before.is_due(now)]
    faces = [kept[at][0] for at in due]
    results = pipeline.describe(
        models[0], picture, faces, models[1:], asked.min_probability, stopwatch
    )
    for at, face, result in zip(due, faces, results, strict=True):
        kept[at] = face, Sighting.read(finder, picture, face, result, now, kept[at][1])
    sightings = [sighting for _, sighting in kept if sighting]
    # A face that was left out is not followed, and may yet become one of the largest.
    return picture, Scene(sightings, searches if len(kept) == len(found) else None, setting)
