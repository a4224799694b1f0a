"""London's neutral faces before a bright window and in a headscarf, cut out by their landmarks."""

import sys
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import gpface
from benchmarks.timing import print_markdown
from gpface.arrays import Floats, Pixels, Points
from gpface.model import Model
from gpface_training.appearance.landmark_files import read_landmarks
from gpface_training.data.photos import read_photos

Condition = Callable[[Pixels, Points], Floats]
_BEIGE = np.array([222, 200, 170])


def _oval(pixels: Pixels, pupils: Points, width: float, height: float, drop: float) -> Floats:
    """An opacity. The sizes are in distances between the pupils."""
    unit, middle = abs(pupils[1] - pupils[0]), pupils.mean()
    opacity = np.zeros(pixels.shape[:2], np.float32)
    shape = (middle.real, middle.imag + drop * unit), (width * unit, height * unit), 0
    cv2.ellipse(opacity, shape, (1,), -1)
    return np.asarray(cv2.GaussianBlur(opacity, (0, 0), 1.5), float)[..., None]


def backlit(pixels: Pixels, pupils: Points) -> Floats:
    head = _oval(pixels, pupils, 2.7, 3.9, 0)
    return head * 0.12 * pixels + (1 - head) * 255


def in_a_scarf(pixels: Pixels, pupils: Points) -> Floats:
    face, cloth = _oval(pixels, pupils, 2.0, 2.8, 0.45), _oval(pixels, pupils, 3.4, 5.6, 0.6)
    return face * pixels + (1 - face) * (cloth * _BEIGE + (1 - cloth) * pixels)


def shares_right(folder: Path, model: Model, condition: Condition) -> dict[str, float]:
    """A missed face is an error."""
    right: dict[str, list[bool]] = {"female": [], "male": []}
    for photo in read_photos(folder):
        if (marks := photo.path.with_suffix(".pts")).exists():
            image = Image.open(photo.path).convert("RGB")
            changed = condition(np.asarray(image), read_landmarks(marks, *image.size)[:2])
            faces = gpface.classify(changed.round().astype(np.uint8), model=model).faces
            right[photo.label].append(bool(faces) and faces[0].label == photo.label)
    return {label: float(np.mean(marks)) for label, marks in right.items()}


def main(folder: Path, *names: str) -> None:
    rows = [
        [name, condition.__name__, *(f"{share:.1%}" for share in shares.values())]
        for name in names or ("default",)
        for condition in (backlit, in_a_scarf)
        for shares in [shares_right(folder, gpface.load_model(name), condition)]
    ]
    print_markdown(["Model", "Condition", "Women right", "Men right"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
