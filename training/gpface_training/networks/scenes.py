"""The photos of `scenes`: backdrops, counter-examples, and a few faces in everyday surroundings."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from joblib import Memory

from gpface.alignment import Similarity
from gpface.arrays import Points
from gpface.detectors.yunet import Detection, YuNet
from gpface.picture import Picture, grey
from gpface_training.framing import TEMPLATE
from gpface_training.networks.corpus import Corpus, Split, read_picture
from gpface_training.networks.teacher import averaged_points, shift_eyes_as_usual

_LABELS = tomllib.loads(Path(__file__).with_name("scene_labels.toml").read_text(encoding="utf-8"))
PEOPLE = frozenset(_LABELS["people"])
# YuNet's scores: above the first is surely a person's face, and below the second is nothing.
_SURE, _FAINT = 0.85, 0.25
_NARROWEST_FACE = 18

Spot = tuple[Picture, Similarity]


@dataclass(frozen=True)
class Scenes:
    """All grey."""

    empty: list[Picture]
    # Scenes of people with the heads painted out: they show hands, bodies and clothes.
    headless: list[Picture]
    faces: list[tuple[Picture, Points]]
    animals: list[Spot]
    # What YuNet takes for a face in the empty scenes.
    false_alarms: list[Spot]


def load_scenes(corpus: Corpus, split: Split) -> Scenes:
    scenes, yunet = Scenes([], [], [], [], []), YuNet(corpus.yunet_graph)
    paths = [corpus.data / "scenes" / row["file"] for row in corpus.rows("scenes", split)]
    detections = Memory(corpus.cache, verbose=0).cache(_detect)(corpus.yunet_graph, paths)
    for path, detected in zip(paths, detections, strict=True):
        number, colour = int(path.stem), read_picture(path)
        picture = Picture(grey(colour.level(0)))
        scenes.animals.extend(
            (picture, _by_eyes(picture, eyes)) for at, *eyes in _LABELS["animals"] if at == number
        )
        if number not in PEOPLE:
            scenes.empty.append(picture)
            scenes.false_alarms.extend((picture, TEMPLATE.fit(one.points)) for one in detected)
            continue
        scenes.headless.append(_painted_out(picture, detected))
        for one in detected:
            if one.score >= _SURE and one.box[2] >= _NARROWEST_FACE:
                points = averaged_points(yunet, colour, TEMPLATE.fit(one.points))
                if points is not None:
                    scenes.faces.append((picture, shift_eyes_as_usual(points)))
    return scenes


def _detect(yunet_graph: bytes, paths: list[Path]) -> list[list[Detection]]:
    yunet = YuNet(yunet_graph)
    return [yunet.detect(read_picture(path).level(0), _FAINT) for path in paths]


def _by_eyes(picture: Picture, per_cent: list[int]) -> Similarity:
    eyes = np.reshape(per_cent, (2, 2)) * (picture.width, picture.height) / 100
    return TEMPLATE.fit(eyes.view(complex)[:, 0])


def _painted_out(picture: Picture, heads: list[Detection]) -> Picture:
    pixels = picture.level(0).copy()
    for x, y, width, height in (head.box.astype(int) for head in heads):
        patch = pixels[max(0, y) : max(1, y + height), max(0, x) : max(1, x + width)]
        patch[:] = patch[:1]
    return Picture(pixels)
