"""`gpface classify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from gpface.errors import GpfaceError, UnreadableFileError
from gpface.files import picture_files
from gpface.limits import DEFAULT_MODEL, MIN_PROBABILITY
from gpface_cli import options
from gpface_cli.output import complain, print_json, say

if TYPE_CHECKING:
    from gpface.results import Classification, Verdict


def classify(
    paths: Annotated[list[Path], Argument(help="Pictures, or folders of them.")],
    model: options.ModelName = DEFAULT_MODEL,
    also: Annotated[
        list[str] | None, Option(metavar="NAME", help="Ask this model too. It may repeat.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON a picture.")] = False,
    max_faces: Annotated[int | None, Option(min=1, help="Keep only the largest faces.")] = None,
    min_probability: options.MinProbability = MIN_PROBABILITY,
    store: options.Store = None,
    detector: options.Detector = None,
    min_face: options.MinFace = None,
) -> None:
    """Classify the faces in pictures. Exits with 1 if any picture fails."""
    from joblib import Parallel, delayed

    from gpface.pipeline import Pipeline
    from gpface.stored import load_model
    from gpface.threads import use_one_thread_per_picture

    files = [file for path in paths for file in (picture_files(path) if path.is_dir() else [path])]
    if not files:
        raise UnreadableFileError("There are no pictures in that folder.")
    settings = options.settings_with(store=store, detector=detector, min_face=min_face)
    loaded, pipeline = load_model(model, store=settings.store), Pipeline(settings)
    further = [load_model(name, store=settings.store) for name in also or ()]
    use_one_thread_per_picture()

    def attempt(file: Path) -> "Classification | GpfaceError":
        try:
            return pipeline.classify(
                loaded, file, also=further, max_faces=max_faces, min_probability=min_probability
            )
        except GpfaceError as error:
            return error

    failed = False
    results = Parallel(-1, backend="threading", return_as="generator")(map(delayed(attempt), files))
    for file, result in zip(files, results, strict=True):
        failed |= isinstance(result, GpfaceError)
        (_print_json if as_json else _print_text)(file, result)
    raise Exit(int(failed))


def _print_json(file: Path, result: "Classification | GpfaceError") -> None:
    if isinstance(result, GpfaceError):
        fields = {"error": {"code": result.code, "detail": str(result)}}
    else:
        fields = result.model_dump()
    print_json({"file": str(file)} | fields)


def _print_text(file: Path, result: "Classification | GpfaceError") -> None:
    if isinstance(result, GpfaceError):
        complain(f"{file}: {result}")
        return
    if not result.faces:
        say(f"{file}: no face")
    for face in result.faces:
        box, others = face.box, (f"; {name}: {_worded(one)}" for name, one in face.also.items())
        place = f"{box.width}x{box.height} at {box.x},{box.y}"
        say(f"{file}: {_worded(face)}, {place}{''.join(others)}")


def _worded(verdict: "Verdict") -> str:
    return f"{verdict.label} {verdict.probability:.3f}{' (uncertain)' * verdict.uncertain}"
