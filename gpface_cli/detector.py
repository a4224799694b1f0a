"""`gpface fetch-detector`."""

from pathlib import Path

from gpface_cli.destinations import check_writable
from gpface_cli.output import say

_PATIENCE_SECONDS = 60


def fetch_detector(path: Path) -> None:
    """Download YuNet to a file, for GPFACE_DETECTOR_PATH on a machine without the internet."""
    from gpface.detectors.yunet_file import read_yunet

    check_writable(path)
    path.write_bytes(read_yunet(None, _PATIENCE_SECONDS))
    say(f"Saved YuNet to {path}.")
