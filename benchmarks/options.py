"""What can be asked about one photo, through each interface, with 2 faces and with 20.

DATA holds the unpacked sets. It needs the `accurate` model in the store.
"""

import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import gpface
from benchmarks.commands import write_photos
from benchmarks.pictures import sittings
from benchmarks.servers import GPFACE, run_gpface, serving
from benchmarks.timing import median_seconds, print_markdown
from gpface.settings import Settings
from gpface.stored import opened
from gpface.threads import use_one_thread_per_picture
from gpface_store.store import ACCURATE_MODEL, ModelStore
from gpface_training.data.photos import read_photos

Job = Callable[[bytes], object]
_FACES = (2, 20)


def _fill(store: Path, data: Path) -> None:
    shutil.copytree(ModelStore().root / ACCURATE_MODEL, store / ACCURATE_MODEL)
    for photos, command in (
        (read_photos(data / "london", "expression"), "train a.csv --name smile --features encoder"),
        (read_photos(data / "orl"), "enrol a.csv"),
    ):
        write_photos(photos, store, len(photos))
        run_gpface(command, store)
        shutil.rmtree(store / "photos")


def _cell(job: Job | None, photos: list[bytes]) -> str:
    if job is None:
        return ""
    return ", ".join(f"{1000 * median_seconds(partial(job, photo)):.0f}" for photo in photos)


def _rows(store: Path, photos: list[bytes]) -> list[list[str]]:
    pipeline = gpface.Pipeline(Settings(store=store))
    default, smile, accurate, people = (
        opened(ModelStore(store).load(name))
        for name in ("default", "smile", ACCURATE_MODEL, "people")
    )
    classify = partial(pipeline.classify, default)
    # The call, the route, and the options of `gpface classify`.
    ways: dict[str, tuple[Job | None, str, str | None]] = {
        "Nothing more": (classify, "/classify", ""),
        "`also`": (partial(classify, also=[smile]), "/classify?also=smile", "--also smile"),
        "`min_face` of 15": (
            partial(classify, min_face=15),
            "/classify?min_face=15",
            "--min-face 15",
        ),
        "`accurate`": (
            partial(pipeline.classify, accurate),
            "/classify?model=accurate",
            "--model accurate",
        ),
        "Which of 40 people": (partial(pipeline.identify, people), "/identify", None),
        "A preview": (None, "/preview", None),
    }

    def by_command(options: str, photo: bytes) -> None:
        (store / "photo.jpg").write_bytes(photo)
        run_gpface(f"classify photo.jpg {options}", store)

    def over_http(route: str, photo: bytes) -> None:
        assert server.post(photo, route) == 200

    rows = []
    with serving(GPFACE, store=store) as server:
        for name, (call, route, options) in ways.items():
            command = None if options is None else partial(by_command, options)
            jobs = call, partial(over_http, route), command
            rows.append([name, *(_cell(job, photos) for job in jobs)])
    return rows


def main(data: Path) -> None:
    use_one_thread_per_picture()
    (sitting,) = sittings(data, 1)
    with tempfile.TemporaryDirectory() as folder:
        _fill(Path(folder), data)
        rows = _rows(Path(folder), [sitting.group(count) for count in _FACES])
    print_markdown(["ms with 2 faces, 20", "Python", "HTTP", "Command"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
