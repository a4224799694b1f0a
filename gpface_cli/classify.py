"""`gpface classify`."""

import gc
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from gpface.errors import GpfaceError, UnreadableFileError
from gpface.files import picture_files
from gpface.limits import DEFAULT_MODEL, MIN_PROBABILITY
from gpface_cli import options
from gpface_cli.destinations import check_writable
from gpface_cli.output import complain, counting, print_json, say, show_shares

if TYPE_CHECKING:
    from gpface.batch import Job, Outcome
    from gpface.results import Verdict
    from gpface.shares import ShareTally


def classify(
    paths: Annotated[list[Path], Argument(help="Pictures, or folders of them.")],
    model: options.ModelName = DEFAULT_MODEL,
    also: Annotated[
        list[str] | None, Option(metavar="NAME", help="Ask this model too. It may repeat.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON a picture.")] = False,
    csv: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a row a face. Run again, it goes on where it stopped."),
    ] = None,
    max_faces: Annotated[int | None, Option(min=1, help="Keep only the largest faces.")] = None,
    min_probability: options.MinProbability = MIN_PROBABILITY,
    store: options.Store = None,
    detector: options.Detector = None,
    min_face: options.MinFace = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Send the pictures to this Dask cluster.")
    ] = None,
) -> None:
    """Classify the faces in pictures, and give each class's share. Exits with 1 if any fails."""
    files = [file for path in paths for file in (picture_files(path) if path.is_dir() else [path])]
    if not files:
        raise UnreadableFileError("There are no pictures in that folder.")
    if csv:
        check_writable(csv)

    with _loading_quickly():
        from gpface.batch import Job
        from gpface.options import ClassifyOptions
        from gpface.pipeline import Pipeline
        from gpface.shares import ShareTally
        from gpface.stored import load_model

        asked = ClassifyOptions.checked(
            {"max_faces": max_faces, "min_probability": min_probability}
        )
        settings = options.settings_with(store=store, detector=detector, min_face=min_face)
        first, *further = (load_model(one, store=settings.store) for one in (model, *(also or ())))
        job, tally = Job(Pipeline(settings), first, further, asked), ShareTally(first)

    failures = 0
    with ExitStack() as stack:
        outcomes_of = stack.enter_context(_computing(job, scheduler))
        outputs: list[Callable[[Path, Outcome], None]] = [
            _print_json if as_json else _print_failure if csv else _print_text
        ]
        if csv:
            from gpface.face_table import FaceTable

            table = stack.enter_context(FaceTable(csv, job, files, tally))
            files, failures = table.remaining, table.failures
            if done := table.total - len(files):
                complain(f"{csv} has {done} of the {table.total} files already; {failures} failed.")
            count = stack.enter_context(counting("files", table.total, done))
            outputs = [table.add, *outputs, lambda *_: count()]
        outcomes = stack.enter_context(closing(outcomes_of(files)))
        for file, outcome in zip(files, outcomes, strict=True):
            for output in outputs:
                output(file, outcome)
            if isinstance(outcome, GpfaceError):
                failures += 1
                continue
            for face in outcome.faces:
                tally.add(face.probabilities)
    if csv or tally.count > 1:
        # Programs read standard output as a line for each face or picture.
        _print_shares(tally, say if csv and not as_json else complain)
    raise Exit(int(failures > 0))


@contextmanager
def _loading_quickly() -> Iterator[None]:
    """Modules and models stay to the end, so looking for garbage among them only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def _computing(
    job: "Job", scheduler: str | None
) -> "Iterator[Callable[[Sequence[Path]], Generator[Outcome]]]":
    from gpface.batch import on_cluster, on_this_machine

    if scheduler is None:
        yield lambda files: on_this_machine(job, files)
        return
    from distributed import default_client

    from gpface_training.machine import computing_on

    with computing_on(scheduler):
        client = default_client()  # type: ignore[no-untyped-call]
        yield lambda files: on_cluster(job, files, client)


def _print_shares(tally: "ShareTally", show: Callable[[str], None]) -> None:
    if not tally.count:
        show("No face was found.")
        return
    show_shares(tally.shares(), tally.count, "face", show)


def _print_failure(file: Path, result: "Outcome") -> None:
    if isinstance(result, GpfaceError):
        complain(f"{file}: {result}")


def _print_json(file: Path, result: "Outcome") -> None:
    if isinstance(result, GpfaceError):
        fields = {"error": {"code": result.code, "detail": str(result)}}
    else:
        fields = result.model_dump()
    print_json({"file": str(file)} | fields)


def _print_text(file: Path, result: "Outcome") -> None:
    if isinstance(result, GpfaceError):
        return _print_failure(file, result)
    if not result.faces:
        say(f"{file}: no face")
    for face in result.faces:
        box, others = face.box, (f"; {name}: {_worded(one)}" for name, one in face.also.items())
        place = f"{box.width}x{box.height} at {box.x},{box.y}"
        say(f"{file}: {_worded(face)}, {place}{''.join(others)}")


def _worded(verdict: "Verdict") -> str:
    return f"{verdict.label} {verdict.probability:.3f}{' (uncertain)' * verdict.uncertain}"
