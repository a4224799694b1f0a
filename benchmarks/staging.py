"""Scripted videos, in which it is known who is where."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np

from benchmarks.actors import Actor, Bearing, lively
from gpface.alignment import Similarity
from gpface.arrays import Pixels

SIZE = 640, 480
PEOPLE, FALSE_ALARMS = 20, 5
_SPOT = 320 + 190j
_HAND = (120, 150, 200)


@dataclass(frozen=True)
class Part:
    """One person's walk from `origin` to `goal`. Midway they may look away, or be covered."""

    person: int
    start: float
    seconds: float
    size: float
    origin: complex = _SPOT
    goal: complex = _SPOT
    hidden_by: Literal["glance", "cover"] | None = None
    hidden_seconds: float = 1

    def bearing(self, time: float) -> Bearing:
        share = (time - self.start) / self.seconds
        centre = self.origin + share * (self.goal - self.origin)
        bearing = lively(centre, self.size, time, self.person)
        if self.hidden_by == "glance":
            turn = min(
                1, max(0, (self.hidden_seconds / 2 - abs(self._past_middle(time))) / 0.3 + 1)
            )
            bearing = bearing._replace(yaw=bearing.yaw + turn, away=max(0, 2 * turn - 1))
        # They come out of hiding as their second photo shows them, if they have one.
        return bearing._replace(photo=int(bool(self.hidden_by) and share > 0.5))

    def draw_cover(self, frame: Pixels, place: Similarity, time: float) -> None:
        below = max(0, abs(self._past_middle(time)) - self.hidden_seconds / 2) / 0.3
        if self.hidden_by == "cover" and below < 1:
            centre = place.centre + 1.5j * below * self.size
            box = (centre.real, centre.imag), (0.9 * self.size, 1.2 * self.size), 15
            cv2.ellipse(frame, box, _HAND, cv2.FILLED)

    def _past_middle(self, time: float) -> float:
        return time - self.start - self.seconds / 2


class Shot(NamedTuple):
    time: float
    pixels: Pixels
    # From back to front.
    places: dict[int, Similarity]

    def person_at(self, point: complex) -> int | None:
        near = (
            person
            for person, place in reversed(self.places.items())
            if abs(place.centre - point) < 0.45 * abs(place.axis)
        )
        return next(near, None)


def script(seed: int) -> list[Part]:
    """Twenty people, each hard on the heels of the last, and five faces that show for one frame.

    Four step up to one spot in turn, four look away there, four are covered, and four pairs cross.
    """
    rng, parts, time = np.random.default_rng(seed), list[Part](), 0.0
    for act in rng.permutation(["plain", "glance", "cover", "crossing"] * 4).tolist():
        size, hidden = rng.uniform(100, 120), rng.uniform(0.6, 1.6)
        if act == "crossing":
            seconds = rng.uniform(3, 4.5)
            parts.append(Part(len(parts), time, seconds, 0.85 * size, 70 + 185j, 570 + 185j))
            parts.append(Part(len(parts), time, seconds, size, 570 + 195j, 70 + 195j))
        elif act == "plain":
            parts.append(Part(len(parts), time, seconds := rng.uniform(2, 3), size))
        else:
            seconds = hidden + rng.uniform(3, 3.6)
            parts.append(Part(len(parts), time, seconds, size, _SPOT, _SPOT, act, hidden))
        time += seconds + float(rng.choice([0, 0, 0.3, 1]))
    for start in rng.uniform(0, time - 2, FALSE_ALARMS).tolist():
        corner = complex(rng.choice([60, 580]), 60)
        parts.append(Part(len(parts), start, 0, 60, corner, corner))
    return parts


def film(
    parts: Sequence[Part], cast: Sequence[Actor], backdrop: Pixels, rate: float
) -> Iterator[Shot]:
    """BGR frames with a camera's noise. A part of no seconds is in exactly one frame."""
    room = cv2.resize(backdrop, SIZE)
    noises = cycle(
        np.random.default_rng(0).normal(0, 3, (7, *room.shape[:2], 1)).repeat(3, 3).astype(np.int8)
    )
    for number in range(math.ceil(rate * max(part.start + part.seconds for part in parts))):
        time, frame, places = number / rate, room.copy(), {}
        for part in parts:
            if not part.seconds and number == round(part.start * rate):
                bearing = Bearing(Similarity(part.origin, part.size))
            elif part.start <= time < part.start + part.seconds:
                bearing = part.bearing(time)
            else:
                continue
            cast[part.person].draw(frame, bearing)
            part.draw_cover(frame, bearing.place, time)
            places[part.person] = bearing.place
        yield Shot(time, cv2.add(frame, next(noises), dtype=cv2.CV_8U), places)


def write_film(path: Path, frames: Iterable[Pixels], rate: float) -> None:
    writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"mp4v"), rate, SIZE)
    for frame in frames:
        writer.write(frame)
    writer.release()
