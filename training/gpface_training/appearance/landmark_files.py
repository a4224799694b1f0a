"""Reads the `.pts` or `.asf` file that stands beside a photo."""

import re
from pathlib import Path

import numpy as np

from gpface.arrays import Points
from gpface_training.errors import DataError

_SUFFIXES = (".pts", ".asf", ".PTS", ".ASF")


def landmark_file(photo: Path) -> Path | None:
    return next((path for path in map(photo.with_suffix, _SUFFIXES) if path.is_file()), None)


def read_landmarks(path: Path, width: int, height: int) -> Points:
    """In pixels of a picture of this size."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    try:
        if path.suffix.lower() == ".pts":
            stated, points = _from_pts(text)
        else:
            stated, points = _from_asf(text, width, height)
    except (ValueError, IndexError):
        raise DataError(f"{path} is not a well-formed {path.suffix.lower()} file.") from None
    if len(points) != stated:
        raise DataError(f"{path} declares {stated} landmarks, but holds {len(points)}.")
    if _is_degenerate(points):
        raise DataError(f"{path} holds a degenerate shape: its landmarks span no area.")
    if not (0 <= points.mean().real <= width and 0 <= points.mean().imag <= height):
        raise DataError(f"{path} has its landmarks outside the {width} x {height} picture.")
    return points


def _from_pts(text: str) -> tuple[int, Points]:
    """The first pixel's centre is (1, 1)."""
    header, body = text.split("{")
    stated = int(re.findall(r"n_points\s*:\s*(\d+)", header, re.IGNORECASE)[0])
    pairs = np.array(body.split("}")[0].split(), float).reshape(-1, 2)
    return stated, (pairs - 0.5) @ [1, 1j]


def _from_asf(text: str, width: int, height: int) -> tuple[int, Points]:
    """A count, then rows whose third and fourth fields are shares of the width and height."""
    (stated,), *rows = (
        fields for line in text.splitlines() if (fields := line.split("#")[0].split())
    )
    pairs = np.array([row[2:4] for row in rows if row[0].isdigit() and len(row) > 3], float)
    return int(stated), pairs.reshape(-1, 2) @ [width, 1j * height]


def _is_degenerate(points: Points) -> bool:
    if len(points) < 3 or not np.isfinite(points).all():
        return True
    narrow, wide = np.linalg.eigvalsh(np.cov(points.real, points.imag))
    return bool(narrow <= 1e-4 * wide or wide < 1)
