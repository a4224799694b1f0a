"""Sets of photos beyond two plain folders, all made from the two averaged faces."""

import numpy as np
from PIL import Image

from tests.pictures import MAN, WOMAN, encoded, opened, variation


def person(number):
    """An averaged face with a complexion of its own: smooth patches of light and shade."""
    face = opened((WOMAN, MAN)[number % 2])
    patches = np.random.default_rng(number).uniform(0.7, 1.1, (14, 11)).astype(np.float32)
    shade = np.asarray(Image.fromarray(patches).resize(face.size, Image.Resampling.BICUBIC))
    return encoded(Image.fromarray((face * shade[..., None]).clip(0, 255).astype(np.uint8)))


def write_people(folder, numbers, count):
    for number in numbers:
        (home := folder / f"Person {number}").mkdir(parents=True)
        face = person(number)
        for index in range(count):
            (home / f"{index}.jpg").write_bytes(variation(face, 100 * number + index))
    return folder


def write_landmarks(folder):
    """Five points beside each photo, a little different each time."""
    rng = np.random.default_rng(0)
    for path in sorted(folder.glob("*/*.jpg")):
        points = rng.normal([[35, 55], [95, 55], [64, 90], [45, 120], [85, 120]], 1)
        lines = "\n".join(f"{x:.1f} {y:.1f}" for x, y in points)
        path.with_suffix(".pts").write_text(f"version: 1\nn_points: 5\n{{\n{lines}\n}}\n")
