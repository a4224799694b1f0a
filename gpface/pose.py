"""Which way a head is turned, from its five points and the depth of an average face."""

import math

import numpy as np

from gpface.locator import Face
from gpface.results import Pose

# Of the eyes, the nose tip and the mouth corners, towards the camera, in face units of 174 mm.
_DEPTHS = np.array([0, 0, 0.2, 0.0, 0.0])


def pose_of(face: Face) -> Pose:
    """Fits a camera without perspective, and takes the rotation that is nearest to it."""
    usual = face.locator.template.points
    head = np.column_stack([usual.real, usual.imag, _DEPTHS, np.ones(len(usual))])
    seen = np.column_stack([face.points.real, face.points.imag])
    camera = np.linalg.lstsq(head, seen)[0][:3].T
    left, _, right = np.linalg.svd(camera, full_matrices=False)
    across, down = left @ right
    # Where the nose points, in the picture's axes; then in those of the face set upright.
    roll = math.atan2(-across[1], down[1])
    nose = complex(across[2], down[2]) * complex(math.cos(roll), -math.sin(roll))
    forward = across[0] * down[1] - across[1] * down[0]
    yaw, pitch = math.atan2(nose.real, forward), -math.asin(min(1, max(-1, nose.imag)))
    return Pose(yaw=_degrees(yaw), pitch=_degrees(pitch), roll=_degrees(roll))


def _degrees(radians: float) -> int:
    return round(math.degrees(radians))
