"""Short films of the two averaged faces."""

import cv2
import numpy as np

from tests.pictures import MAN, WOMAN, scene

SIZE = 480, 240


def frame(*faces):
    """BGR. Each face is (picture, left) or (picture, left, width); later ones are in front."""
    placed = [(data, round(left), 20, *(width or [150])) for data, left, *width in faces]
    return cv2.cvtColor(np.asarray(scene(SIZE, *placed)), cv2.COLOR_RGB2BGR)


def covered(pixels, left=160):
    return cv2.ellipse(pixels.copy(), ((left + 75, 120), (110, 140), 0), (120, 150, 200), -1)


HER, HIM, EMPTY = frame((WOMAN, 160)), frame((MAN, 160)), frame()


def shots(rate, *stretches):
    """Each stretch is (frame, seconds)."""
    return [pixels for pixels, seconds in stretches for _ in range(round(rate * seconds))]


def write(path, frames, rate=5, codec="mp4v"):
    writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*codec), rate, frames[0].shape[1::-1])
    for pixels in frames:
        writer.write(pixels)
    writer.release()
    return path
