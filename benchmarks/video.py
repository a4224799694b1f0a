"""Visits counted in scripted videos, and the processor time that a frame takes.

python -m benchmarks.video visits FOLDER...    20 people of each set, at 15, 5 and 2 frames a second
python -m benchmarks.video time FOLDER         one person, by `watch` and by the stream
"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import psutil
from sklearn.datasets import load_sample_image
from websockets.sync.client import connect

from benchmarks.actors import Actor, cast_of
from benchmarks.servers import GPFACE, RIVAL, serving
from benchmarks.staging import FALSE_ALARMS, PEOPLE, Part, Shot, film, script, write_film
from benchmarks.timing import print_markdown
from gpface import Pipeline, load_model
from gpface.model import Model
from gpface.threads import use_one_thread_per_picture
from gpface.video.source import VideoSource
from gpface.video.watcher import Watcher
from gpface_training.audience.study import Study

_RATES = (15, 5, 2)
_TIMED_RATE, _TIMED_SECONDS, _TIMED_PEOPLE = 30, 8, 3


class Outcome(NamedTuple):
    visits: int
    # Visits in which the faces of two people were taken for one.
    mixed: int
    # From each person's first frame to the first with their face, in seconds.
    delays: list[float]


def outcome_of(shots: Iterable[Shot], pipeline: Pipeline, model: Model) -> Outcome:
    watcher, visits = Watcher(pipeline), []
    people: dict[int, set[int]] = defaultdict(set)
    came, noticed = dict[int, float](), dict[int, float]()
    for number, shot in enumerate(shots):
        result = watcher.see([model], shot.pixels, number, shot.time)
        visits += result.ended
        came = dict.fromkeys(shot.places, shot.time) | came
        for face in result.faces:
            centre = complex(face.box.x + face.box.width / 2, face.box.y + face.box.height / 2)
            if (person := shot.person_at(centre)) is not None:
                people[face.track_id].add(person)
                noticed.setdefault(person, shot.time)
    watcher.end_visits()
    visits += watcher.take_ended()
    mixed = sum(len(people[visit.visit]) > 1 for visit in visits)
    return Outcome(len(visits), mixed, [noticed[one] - came[one] for one in noticed])


def backdrop() -> np.ndarray:
    return cv2.cvtColor(load_sample_image("china.jpg"), cv2.COLOR_RGB2BGR)


def count_visits(folders: Sequence[Path], takes: int) -> None:
    pipeline, model, rows = Pipeline(), load_model(), []
    for folder in folders:
        outcomes: dict[int, list[Outcome]] = {rate: [] for rate in _RATES}
        for seed in range(takes):
            cast = cast_of(folder, PEOPLE + FALSE_ALARMS, pipeline.finder(model.recipe), seed)
            for rate in _RATES:
                shots = film(script(seed), cast, backdrop(), rate)
                outcomes[rate].append(outcome_of(shots, pipeline, model))
        cells = [", ".join(f"{o.visits} ({o.mixed})" for o in outcomes[rate]) for rate in _RATES]
        delays = [delay for outcome in outcomes[_RATES[0]] for delay in outcome.delays]
        rows.append([folder.name, *cells, f"{np.mean(delays):.2f} / {max(delays):.2f}"])
    header = [f"{rate} a second" for rate in _RATES]
    print_markdown([f"Visits of {PEOPLE} (mixed)", *header, "Delay, mean / most, s"], rows)


def _seconds_by_watch(frames: Sequence[np.ndarray], folder: Path) -> float:
    """The command's own work, from opening the file to the report; not Python's start."""
    write_film(folder / "film.mp4", frames, _TIMED_RATE)
    pipeline, model, started = Pipeline(), load_model(), time.process_time()
    with (
        VideoSource(str(folder / "film.mp4")) as source,
        Study(source, Watcher(pipeline), model, folder / "out", 60) as study,
    ):
        for frame_seen in source.frames:
            study.see(frame_seen)
    return (time.process_time() - started) / len(frames)


def _seconds_by_stream(command: list[str], pictures: Sequence[bytes]) -> float:
    """The server's processor time. The next frame is sent as soon as the last is answered."""
    with (
        serving(command) as server,
        connect(f"ws://127.0.0.1:{server.port}/classify/stream", compression=None) as socket,
    ):
        process, spent = psutil.Process(server.pid), []
        for batch in (pictures[-2:], pictures):
            for picture in batch:
                socket.send(picture)
                assert '"error"' not in str(socket.recv())
            spent.append(sum(process.cpu_times()[:2]))
    return (spent[1] - spent[0]) / len(pictures)


def time_frames(cast: Sequence[Actor]) -> None:
    """One person at a time stands, sways, turns and talks."""
    parts = [Part(at, at * _TIMED_SECONDS, _TIMED_SECONDS, 140) for at in range(len(cast))]
    frames = [shot.pixels for shot in film(parts, cast, backdrop(), _TIMED_RATE)]
    quality = [cv2.IMWRITE_JPEG_QUALITY, 85]
    pictures = [cv2.imencode(".jpg", frame, quality)[1].tobytes() for frame in frames]
    with tempfile.TemporaryDirectory() as folder:
        times = {"`watch`, MPEG-4": _seconds_by_watch(frames, Path(folder))}
    times["Stream, JPEG"] = _seconds_by_stream(GPFACE, pictures)
    has_rival = Path(RIVAL[0]).exists()
    rival = _seconds_by_stream(RIVAL, pictures[::15]) if has_rival else np.nan
    rows = [[name, f"{1000 * ours:.2f}", f"{rival / ours:.1f}x"] for name, ours in times.items()]
    print_markdown(["A frame", "Processor ms", f"Beside the rival's {1000 * rival:.1f}"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("measure", choices=["visits", "time"])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--takes", type=int, default=1, help="Videos of each set and rate.")
    arguments = parser.parse_args()
    use_one_thread_per_picture()
    if arguments.measure == "visits":
        count_visits(arguments.folders, arguments.takes)
    else:
        finder = Pipeline().finder(load_model().recipe)
        time_frames(cast_of(arguments.folders[0], _TIMED_PEOPLE, finder))


if __name__ == "__main__":
    main()
