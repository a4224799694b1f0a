"""The faces of `fairface32` and `portraits`, and the fixed splits of the training sets."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import cv2
from joblib import Memory

from gpface.alignment import Similarity
from gpface.arrays import Points
from gpface.detectors import Proposal
from gpface.detectors.yunet import YuNet
from gpface.files import picture_files
from gpface.finder import FaceFinder
from gpface.picture import Picture
from gpface_training.framing import TEMPLATE
from gpface_training.networks.teacher import (
    averaged_points,
    shift_eyes_as_usual,
    snap_eyes_to_irises,
)

Source = Literal["fairface32", "portraits", "scenes"]
# Networks learn from `network`, the GP from `classifier`; choices are made on `validation`.
Split = Literal["network", "classifier", "validation", "test"]

AGE_BANDS = ("0-2", "3-9", "10-19", "20-29", "30-39", "40-49", "50-59", "60-69", "70+")
FAIRFACE_PLACEMENT = Similarity(15.75 + 16j, 32)
# Teaching takes YuNet six passes a face, and the locator needs no more faces than this.
_TAUGHT_FAIRFACE = 40_000


@dataclass(frozen=True)
class TrainingFace:
    picture: Picture
    placement: Similarity
    points: Points | None
    female: bool
    age_band: int


@dataclass(frozen=True)
class Corpus:
    data: Path
    yunet_graph: bytes
    cache: Path
    limit: int | None = None

    def rows(self, source: Source, split: Split) -> list[dict[str, str]]:
        table = "train.csv" if source == "fairface32" else "labels.csv"
        with (self.data / source / table).open(encoding="utf-8", newline="") as lines:
            rows = list(csv.DictReader(lines))
        return [row for at, row in enumerate(rows) if split_of(source, at) == split][: self.limit]

    def faces(self, source: Source, split: Split, *, taught: bool = False) -> list[TrainingFace]:
        """With `taught`, only faces that have points. Portraits always have them."""
        rows = self.rows(source, split)
        if source == "fairface32" and not taught:
            return [_face(self.data / source, row, None) for row in rows]
        rows = rows[:_TAUGHT_FAIRFACE]
        paths = [self.data / source / row["file"] for row in rows]
        teach = _teach_portraits if source == "portraits" else _teach_fairface
        taught_points = Memory(self.cache, verbose=0).cache(teach)(self.yunet_graph, paths)
        return [
            _face(self.data / source, row, points)
            for row, points in zip(rows, taught_points, strict=True)
            if points is not None
        ]


def reframed(face: TrainingFace, finder: FaceFinder) -> TrainingFace:
    """One of FairFace's crops as the service would frame it, not as it came."""
    found = finder.refine(face.picture, [Proposal(face.placement, 10)])
    return replace(face, placement=found[0].placement) if found else face


def training_portraits(folder: Path) -> list[Path]:
    files = enumerate(picture_files(folder))
    return [file for row, file in files if split_of("portraits", row) == "network"]


def split_of(source: Source, row_number: int) -> Split:
    """By the row's position in its table, from 0. FairFace's test set is its own `val.csv`."""
    if source == "scenes":
        by_remainder: dict[int, Split] = {0: "test", 1: "validation"}
        return by_remainder.get(row_number % 10, "network")
    if source == "portraits":
        by_remainder = {0: "test", 10: "test", 2: "validation"}
        by_remainder |= {1: "classifier", 11: "classifier"}
        return by_remainder.get(row_number % 20, "network")
    by_remainder = {0: "classifier", 1: "validation"}
    return by_remainder.get(row_number % 28, "network")


def read_picture(path: Path) -> Picture:
    pixels = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    if pixels is None:
        raise FileNotFoundError(path)
    return Picture(pixels)


def _face(folder: Path, row: dict[str, str], points: Points | None) -> TrainingFace:
    placement = FAIRFACE_PLACEMENT if points is None else TEMPLATE.fit(points)
    band = AGE_BANDS.index(row["age"])
    return TrainingFace(
        read_picture(folder / row["file"]), placement, points, row["gender"] == "female", band
    )


def _teach_fairface(yunet_graph: bytes, paths: list[Path]) -> list[Points | None]:
    yunet = YuNet(yunet_graph)
    taught = (
        averaged_points(yunet, read_picture(path), FAIRFACE_PLACEMENT, coarse=True)
        for path in paths
    )
    # Where YuNet sees nothing there is still a face, and the crop's own framing is right.
    usual = FAIRFACE_PLACEMENT.to_picture(TEMPLATE.points)
    return [usual if points is None else shift_eyes_as_usual(points) for points in taught]


def _teach_portraits(yunet_graph: bytes, paths: list[Path]) -> list[Points | None]:
    yunet = YuNet(yunet_graph)

    def teach(picture: Picture) -> Points | None:
        found = yunet.detect(picture.level(1), 0.6)
        points = (
            averaged_points(yunet, picture, TEMPLATE.fit(2 * found[0].points)) if found else None
        )
        return None if points is None else snap_eyes_to_irises(picture, points)

    return [teach(read_picture(path)) for path in paths]
