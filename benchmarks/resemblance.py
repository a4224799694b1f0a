"""Fits the regression in `gpface/video/look.py`, to pairs of frames drawn from training portraits.

python -m benchmarks.resemblance PORTRAITS
"""

import sys
from collections.abc import Iterator, Sequence
from itertools import permutations
from pathlib import Path

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.actors import Actor, actor_of, lively
from benchmarks.video import backdrop
from gpface import Pipeline, load_model
from gpface.arrays import Pixels
from gpface.finder import FaceFinder
from gpface.picture import Picture
from gpface.pose import pose_of
from gpface.video.look import Look, Resemblance
from gpface_training.networks.corpus import training_portraits

_ROOMS, _IN_A_ROOM, _FRAMES = 50, 12, 3
_SIDE = 360
# The rows of a bust that show the face, and the first that shows the shirt.
_FACE, _SHIRT = np.s_[70:120, 100:140, :3], 145


def dressed_alike(cast: Sequence[Actor]) -> list[Actor]:
    """In the first one's shirt and light, as people in a uniform or a studio are."""
    model, alike = cast[0].busts[0], []
    for (bust,) in (actor.busts for actor in cast):
        gains = model[_FACE].mean((0, 1)) / bust[_FACE].mean((0, 1))
        head = cv2.multiply(bust[:_SHIRT], np.append(gains, 1))
        alike.append(Actor([np.vstack([head, model[_SHIRT:]])]))
    return alike


def looks_of(
    actor: Actor, finder: FaceFinder, scene: Pixels, seed: int, *, in_grey: bool
) -> Iterator[Look]:
    rng = np.random.default_rng(seed)
    for time in rng.uniform(0, 60, _FRAMES).tolist():
        centre = _SIDE * complex(rng.uniform(0.35, 0.65), 0.4)
        bearing, frame = lively(centre, rng.uniform(50, 120), time, seed), scene.copy()
        actor.draw(frame, bearing._replace(yaw=bearing.yaw + rng.normal(0, 0.3)))
        frame = frame.mean(2, keepdims=True).repeat(3, 2) if in_grey else frame[..., ::-1]
        noisy = frame + rng.normal(0, 3, (_SIDE, _SIDE, 1))
        picture = Picture(noisy.clip(0, 255).astype(np.uint8))
        for face in finder.find(picture)[:1]:
            yield Look.of(picture, face.placement, pose_of(face))


def pairs_of(photos: Sequence[Path]) -> Iterator[tuple[float, bool]]:
    """The difference between two frames, and whether they show one person."""
    finder, scene = Pipeline().finder(load_model().recipe), cv2.resize(backdrop(), (_SIDE, _SIDE))
    for room in range(_ROOMS):
        cast = [actor for one in photos[room::_ROOMS] if (actor := actor_of([one], finder))]
        looks = [
            (at, Resemblance(look))
            for at, actor in enumerate(dressed_alike(cast) if room % 2 else cast)
            for look in looks_of(
                actor, finder, scene, room * _IN_A_ROOM + at, in_grey=room % 5 == 0
            )
        ]
        for (one, resemblance), (other, theirs) in permutations(looks, 2):
            yield resemblance.difference(theirs.look), one == other


def main(portraits: Path) -> None:
    training = training_portraits(portraits)
    differences, same = zip(*pairs_of(training[-_ROOMS * _IN_A_ROOM :]), strict=True)
    fitted = LogisticRegression(class_weight="balanced").fit(np.c_[list(differences)], same)
    print(f"Slope {fitted.coef_.item():.1f}, bias {fitted.intercept_.item():.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
