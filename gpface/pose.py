"""Which way a head is turned, from its five points and the depth of an average face."""

import cmath
import math

from gpface.locator import Face
from gpface.results import Pose

# How far the nose tip stands before the plane of the pupils and the mouth corners, in face units.
_NOSE_DEPTH = 0.2


def pose_of(face: Face) -> Pose:
    """The eyes and the mouth fix a plane, and the nose points out of it."""
    seen, usual = face.points.tolist(), face.locator.template.points.tolist()
    across, down, middle = _plane(seen)
    usual_across, usual_down, usual_middle = _plane(usual)
    across, down = across / abs(usual_across), down / abs(usual_down)
    on_plane = middle + down * (usual[2] - usual_middle).imag
    forward = (seen[2] - on_plane) / _NOSE_DEPTH
    # Three axes at right angles, seen at one scale, have squared lengths that sum to twice its own.
    scale = math.sqrt((abs(across) ** 2 + abs(down) ** 2 + abs(forward) ** 2) / 2)
    # Neither a turn nor a nod tilts `down`.
    upright = down / abs(down) / 1j
    nose = forward / scale / upright
    pitch = -math.asin(_within_one(nose.imag))
    yaw = math.asin(_within_one(nose.real / max(math.cos(pitch), 1e-9)))
    yaw, pitch, roll = (round(math.degrees(one)) for one in (yaw, pitch, cmath.phase(upright)))
    return Pose(yaw=yaw, pitch=pitch, roll=roll)


def _plane(points: list[complex]) -> tuple[complex, complex, complex]:
    left_eye, right_eye, _, left_corner, right_corner = points
    across = right_eye + right_corner - left_eye - left_corner
    down = left_corner + right_corner - left_eye - right_eye
    return across, down, (left_eye + right_eye + left_corner + right_corner) / 4


def _within_one(value: float) -> float:
    return min(1, max(-1, value))
