"""`gpface watch`."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Annotated

from typer import Argument, Exit, Option

from gpface.limits import DEFAULT_MODEL, MIN_PROBABILITY
from gpface_cli import options
from gpface_cli.output import Terminal, complain, counting, say, show_shares

# Ctrl-C, a service manager's stop, and a closed terminal. Windows has no SIGHUP.
_STOP_SIGNALS = [one for one in signal.Signals if one.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_INTERRUPTED = 130


def watch(
    source: Annotated[
        str,
        Argument(help="A video file, a camera's number (0 is the first) or a stream's address."),
    ],
    out: Annotated[Path, Option(help="The folder for visits.csv, counts.csv and report.html.")],
    fps: Annotated[
        float | None, Option(min=1, help="Look at no more frames a second. By default, at all.")
    ] = None,
    interval: Annotated[int, Option(min=1, help="Seconds in each row of counts.csv.")] = 60,
    model: options.ModelName = DEFAULT_MODEL,
    min_probability: options.MinProbability = MIN_PROBABILITY,
    store: options.Store = None,
    detector: options.Detector = None,
    min_face: options.MinFace = None,
) -> None:
    """Count the visits in a video, by how faces appear. No picture is written. Ctrl-C ends it."""
    from gpface.options import ClassifyOptions
    from gpface.pipeline import Pipeline
    from gpface.stored import load_model
    from gpface.threads import use_one_thread_per_picture
    from gpface.video.source import VideoSource, clock
    from gpface.video.watcher import Watcher
    from gpface_training.audience.study import FILES, Study, check_unused

    check_unused(out)
    settings = options.settings_with(store=store, detector=detector, min_face=min_face)
    loaded = load_model(model, store=settings.store)
    asked = ClassifyOptions.checked({"min_probability": min_probability})
    watcher = Watcher(Pipeline(settings), asked)
    use_one_thread_per_picture()
    with (
        VideoSource(source, fps) as video,
        _catching_stops() as stopped,
        Study(video, watcher, loaded, out, interval) as study,
        counting("seconds of video", int(video.length))
        if video.length
        else Terminal().stage("Watching; Ctrl-C ends it") as advance,
    ):
        shown = 0
        for frame in video.frames:
            study.see(frame)
            for _ in range(shown, shown := int(video.elapsed)):
                advance()
            if stopped.is_set():
                break
    say(f"Watched {clock(video.elapsed)}, and wrote {', '.join(FILES)} in {out}.")
    if (summary := watcher.summary()).count:
        show_shares(summary.shares, summary.count, "visit")
    else:
        say("There was no visit. For small faces, try a lower --min-face.")
    if video.trouble and not stopped.is_set():
        complain(f"Error: {video.trouble} The results are for that part.")
        raise Exit(1)
    raise Exit(_INTERRUPTED if stopped.is_set() and not video.began else 0)


@contextmanager
def _catching_stops() -> Iterator[Event]:
    """A stop takes effect between frames, so that it cannot cut a row in two."""
    stopped = Event()
    # A signal that is ignored, as under nohup, stays so.
    heeded = (one for one in _STOP_SIGNALS if signal.getsignal(one) != signal.SIG_IGN)
    before = {one: signal.signal(one, lambda *_: stopped.set()) for one in heeded}
    try:
        yield stopped
    finally:
        for one, handler in before.items():
            signal.signal(one, handler)
