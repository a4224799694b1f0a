"""Head pose against a fit to the 68 landmarks that people marked on LFPW's photos.

The reference needs no model of ours: the shapes are factorised into one head in three dimensions
and a rotation for each photo (Tomasi and Kanade, 1992). DATA is the unpacked `lfpw`.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

import gpface
from benchmarks.degradation import central_face
from benchmarks.timing import print_markdown
from gpface.arrays import Floats, Points
from gpface_training.appearance.landmark_files import read_landmarks

# The nose and the corners of the eyes and mouth. The jaw's points slide as a head turns.
_RIGID = [*range(27, 36), 36, 39, 42, 45, 48, 54]


def reference_poses(shapes: Floats) -> Floats:
    """Yaw, pitch and roll for each shape of (x, y) rows. The median face has none of them."""
    centred = shapes - shapes.mean(1, keepdims=True)
    centred /= np.linalg.norm(centred, axis=(1, 2), keepdims=True)
    rows = centred.transpose(0, 2, 1).reshape(-1, shapes.shape[1])
    left, sizes, right = np.linalg.svd(rows, full_matrices=False)
    across, down = left[::2, :3], left[1::2, :3]
    # The Q for which each camera's rows are at right angles and equally long.
    upper = np.triu_indices(3)

    def products(one: Floats, other: Floats) -> Floats:
        outer = one[:, :, None] * other[:, None]
        return (outer + outer.transpose(0, 2, 1) * (1 - np.eye(3)))[:, *upper]

    demands = [products(across, across) - products(down, down), 2 * products(across, down)]
    q = np.zeros((3, 3))
    lengths = (products(across, across) + products(down, down)).mean(0)
    q[upper] = np.linalg.solve(np.vstack(demands).T @ np.vstack(demands), lengths)
    root = np.linalg.cholesky(q + np.triu(q, 1).T)

    # Turn the head to face the mean camera, with its nose towards it.
    head = np.linalg.solve(root, sizes[:3, None] * right[:3])
    cameras = np.stack([across @ root, down @ root], 1)
    facing = _rotations(cameras.mean(0, keepdims=True))[0]
    facing[2] *= -np.sign((facing @ head)[2, _RIGID.index(30)])
    angles = Rotation.from_matrix(_rotations(cameras @ facing.T)).as_euler("yxz", degrees=True)
    return (angles - np.median(angles, 0)) * (-1, -1, 1)


def _landmarks(path: Path) -> Points:
    return read_landmarks(path, *Image.open(path.with_suffix(".jpg")).size)


def _rotations(cameras: Floats) -> Floats:
    left, _, right = np.linalg.svd(cameras, full_matrices=False)
    rows = left @ right
    return np.concatenate([rows, np.cross(rows[:, :1], rows[:, 1:])], 1)


def poses(folder: Path) -> tuple[Floats, Floats]:
    """Ours and the reference's, for the faces that were found."""
    paths = sorted(folder.rglob("*.pts"))
    shapes = np.array([_landmarks(path)[_RIGID] for path in paths])
    reference = reference_poses(np.stack([shapes.real, shapes.imag], 2))
    faces = [central_face(gpface.classify(path.with_suffix(".jpg"))) for path in paths]
    ours = [[face.pose.yaw, face.pose.pitch, face.pose.roll] for face in faces if face]
    return np.array(ours), reference[[face is not None for face in faces]]


def main(folder: Path) -> None:
    ours, reference = poses(folder)
    rows = [
        [name, *(f"{x:.2f}" for x in (theirs.std(), abs(mine - theirs).mean(), correlation))]
        for name, mine, theirs in zip(("Yaw", "Pitch", "Roll"), ours.T, reference.T, strict=True)
        for correlation in [np.corrcoef(mine, theirs)[0, 1]]
    ]
    print_markdown([f"{len(ours)} faces", "Spread", "Mean difference", "Correlation"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
