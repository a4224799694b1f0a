"""The commands that read many photos, at a usual size and at ten times it, uncached.

DATA is the unpacked `portraits`.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.servers import GPFACE
from benchmarks.timing import print_markdown, seconds
from gpface_training.data.photos import read_photos

_USUAL = {
    "classify photos --csv faces.csv": 300,
    "train a.csv --name timed": 300,
    "evaluate a.csv": 300,
    "compare a.csv": 60,
    "sparse a.csv": 100,
}


def main(data: Path) -> None:
    photos, rows = read_photos(data), []

    def time_of(command: str, count: int) -> float:
        with tempfile.TemporaryDirectory() as folder:
            lines = (f'"{photo.path.resolve()}",{photo.label}' for photo in photos[:count])
            Path(folder, "a.csv").write_text("\n".join(["file,label", *lines]), encoding="utf-8")
            Path(folder, "photos").mkdir()
            for photo in photos[:count]:
                Path(folder, "photos", photo.path.name).symlink_to(photo.path.resolve())
            environment = os.environ | {"GPFACE_STORE": folder, "GPFACE_CACHE": folder}
            words = [*GPFACE, *command.split()]
            return seconds(
                partial(
                    subprocess.run,
                    words,
                    cwd=folder,
                    env=environment,
                    capture_output=True,
                    check=True,
                )
            )

    for command, usual in _USUAL.items():
        small, large = time_of(command, usual), time_of(command, 10 * usual)
        rows.append(
            [command.split()[0], usual, f"{small:.1f} s", f"{large:.1f} s ({large / small:.1f}x)"]
        )
    print_markdown(["Command", "Photos", "Time", "With ten times as many"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
