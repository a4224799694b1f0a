"""The commands that read many pictures, at a usual size and at ten times it, uncached.

DATA holds the unpacked sets.
"""

import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.pictures import sittings
from benchmarks.servers import run_gpface
from benchmarks.staging import write_film
from benchmarks.timing import print_markdown, seconds
from gpface_training.data.photos import Photo, read_photos

# Puts so many pictures into a folder.
Writer = Callable[[Path, int], None]
_RATE = 30


def write_photos(photos: Sequence[Photo], folder: Path, count: int) -> None:
    lines = (f'"{photo.path.resolve()}",{photo.label}' for photo in photos[:count])
    (folder / "a.csv").write_text("\n".join(["file,label", *lines]), encoding="utf-8")
    (folder / "photos").mkdir()
    for at, photo in enumerate(photos[:count]):
        (folder / "photos" / f"{at}{photo.path.suffix}").symlink_to(photo.path.resolve())


def _write_video(data: Path, folder: Path, count: int) -> None:
    """Another person every five seconds, before a camera that sways."""
    scenes = [np.asarray(one.scene(680, 480))[..., ::-1] for one in sittings(data, 8)]
    lefts = (round(20 + 20 * np.sin(number / _RATE)) for number in range(count))
    frames = (
        scenes[number // (5 * _RATE) % len(scenes)][:, left : left + 640].copy()
        for number, left in enumerate(lefts)
    )
    write_film(folder / "a.mp4", frames, _RATE)


def _time_of(command: str, write: Writer, count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), count)
        return seconds(partial(run_gpface, command, Path(folder)))


def main(data: Path) -> None:
    genders = partial(write_photos, read_photos(data / "portraits"))
    adults = [one for one in read_photos(data / "portraits", "age") if "2" <= one.label < "7"]
    people = partial(write_photos, read_photos(data / "orl"))
    jobs: dict[str, tuple[str, Writer, int]] = {
        "classify --csv": ("classify photos --csv faces.csv", genders, 300),
        "train": ("train a.csv --name a", genders, 300),
        "train, five classes": ("train a.csv --name a", partial(write_photos, adults), 300),
        "train --extend": ("train a.csv --name a --extend default", genders, 300),
        "evaluate --report": ("evaluate a.csv --report a.html --csv b.csv", genders, 300),
        "enrol": ("enrol a.csv", people, 40),
        "watch": ("watch a.mp4 --out counted", partial(_write_video, data), 600),
        "compare": ("compare a.csv", genders, 60),
        "sparse": ("sparse a.csv", genders, 100),
    }
    rows = []
    for name, (command, write, usual) in jobs.items():
        small, large = _time_of(command, write, usual), _time_of(command, write, 10 * usual)
        rows.append([name, usual, f"{small:.1f} s", f"{large:.1f} s ({large / small:.1f}x)"])
    print_markdown(["Command", "Pictures", "Time", "With ten times as many"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
