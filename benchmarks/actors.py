"""People cut out of photos, who can be drawn turning, talking and looking away in any light."""

import cmath
import csv
import math
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from gpface.alignment import Similarity, Window, crop
from gpface.arrays import Floats, Pixels
from gpface.files import picture_files
from gpface.finder import FaceFinder
from gpface.images import picture_of
from gpface.limits import MAX_PIXELS
from gpface.picture import Picture

_UNIT = 80
_BUST = Window(3 * _UNIT, 4 * _UNIT, 3.0, 0.8)
_X, _Y = np.meshgrid(
    np.linspace(-1.5, 1.5, _BUST.width, dtype=np.float32),
    np.linspace(-1.2, 2.8, _BUST.height, dtype=np.float32),
)


def _bump(x: float, y: float, width: float, height: float) -> Floats:
    return np.exp(-(((_X - x) / width) ** 2) - ((_Y - y) / height) ** 2)


_HEAD = np.clip(12 * (1 - np.hypot(_X / 0.6, (_Y + 0.18) / 0.8)), 0, 1)
_SHOULDERS = np.clip(12 * (np.minimum(1.3, 1.6 * (_Y - 0.3)) - abs(_X)), 0, 1)
# How far each point moves when the head turns by a radian, and when the mouth opens or smiles.
_DEPTH = 0.3 * _bump(0, 0, 0.42, 0.7) + 0.15 * _bump(0, 0.02, 0.12, 0.2)
_JAW = 0.06 * _bump(0, 0.33, 0.25, 0.13) - 0.025 * _bump(0, -0.33, 0.35, 0.08)
_SMILE = 0.04 * (_bump(0.17, 0.17, 0.12, 0.12) - _bump(-0.17, 0.17, 0.12, 0.12))


class Bearing(NamedTuple):
    """Angles are in radians."""

    place: Similarity
    yaw: float = 0
    pitch: float = 0
    mouth: float = 0
    brightness: float = 1
    side_light: float = 0
    # From 0 to 1: how far the back of the head has come round over the face.
    away: float = 0
    photo: int = 0


@dataclass(frozen=True)
class Actor:
    # Upright BGRA busts, one for each photo of this person.
    busts: list[Pixels]

    def draw(self, frame: Pixels, bearing: Bearing) -> None:
        bust = self.busts[bearing.photo % len(self.busts)]
        across = _X - bearing.yaw * _DEPTH - bearing.mouth * _SMILE
        down = _Y - bearing.pitch * _DEPTH - bearing.mouth * _JAW
        bust = cv2.remap(bust, (across + 1.5) * _UNIT, (down + 1.2) * _UNIT, cv2.INTER_LINEAR)
        light = bearing.brightness * (1 + bearing.side_light * np.clip(_X[:1], -0.6, 0.6))
        gains = np.dstack([light, light, light, np.ones_like(light)]).repeat(len(bust), 0)
        bust = cv2.multiply(bust, gains, dtype=cv2.CV_8U)
        if bearing.away:
            hair = bust[int(0.45 * _UNIT), _BUST.width // 2]
            bust[(_HEAD > 0.5) & (1.2 * bearing.away - 0.6 > _X), :3] = hair[:3]
        _paste(frame, bust, bearing.place)


def _paste(frame: Pixels, bust: Pixels, place: Similarity) -> None:
    corners = place.to_picture(np.array([-1.5 - 1.2j, 1.5 - 1.2j, -1.5 + 2.8j, 1.5 + 2.8j]))
    left, top = (max(0, int(side.min())) for side in (corners.real, corners.imag))
    region = frame[top : max(0, int(corners.imag.max())), left : max(0, int(corners.real.max()))]
    if region.size:
        step, first = place.axis / _UNIT, corners[0] - complex(left, top)
        matrix = np.array([[step.real, -step.imag, first.real], [step.imag, step.real, first.imag]])
        layer = cv2.warpAffine(bust, matrix, region.shape[1::-1])
        alpha = layer[..., 3] * np.float32(1 / 255)
        colours = cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR)
        region[:] = cv2.blendLinear(colours, region, alpha, 1 - alpha)


def lively(centre: complex, size: float, time: float, seed: int) -> Bearing:
    """Someone who sways, nods, turns up to 20 degrees and talks, under a changing light."""
    rng = np.random.default_rng(seed)
    waves = np.sin(rng.uniform(0.7, 2.2, 9) * time + rng.uniform(0, math.tau, 9)).tolist()
    x, y, zoom, roll, yaw, pitch, talk, brightness, side_light = waves
    place = Similarity(
        centre + size * complex(0.15 * x, 0.05 * y),
        cmath.rect(size * (1 + 0.05 * zoom), 0.1 * roll),
    )
    mouth = max(0, talk) * math.sin(9 * time) ** 2
    return Bearing(place, 0.35 * yaw, 0.15 * pitch, mouth, 1 + 0.15 * brightness, 0.3 * side_light)


def actor_of(photos: list[Path], finder: FaceFinder) -> Actor | None:
    """Of each photo's most central face. None if no photo has one."""
    busts = []
    for picture in (picture_of(photo, MAX_PIXELS) for photo in photos):
        if places := [face.placement for face in finder.find(picture)]:
            middle = complex(picture.width, picture.height) / 2
            place = min(places, key=lambda one: abs(one.centre - middle))
            white = Picture(np.full((picture.height, picture.width), 255, np.uint8))
            alpha = crop(white, place, _BUST, fill=0) * np.maximum(_HEAD, _SHOULDERS)
            busts.append(
                np.dstack([crop(picture, place, _BUST)[..., ::-1], alpha]).astype(np.uint8)
            )
    return Actor(busts) if busts else None


def cast_of(folder: Path, count: int, finder: FaceFinder, seed: int = 0) -> list[Actor]:
    """People at random from a set with a `labels.csv`, or with a folder for each person."""
    people: dict[str, list[Path]] = {}
    if (table := folder / "labels.csv").exists():
        for row in csv.DictReader(table.read_text().splitlines()):
            people.setdefault(row.get("person") or row["file"], []).append(folder / row["file"])
    else:
        for file in picture_files(folder):
            people.setdefault(file.parent.name, []).append(file)
    albums = list(people.values())
    order = np.random.default_rng(seed).permutation(len(albums))
    return list(islice(filter(None, (actor_of(albums[at][:2], finder) for at in order)), count))
