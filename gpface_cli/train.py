"""`gpface train` and `gpface cache`."""

import shutil
from typing import TYPE_CHECKING, Annotated, Literal

from typer import BadParameter, Option, Typer

from gpface_cli import options
from gpface_cli.output import complain, progress, say

if TYPE_CHECKING:
    from training.data.extraction import Extraction

cache = Typer(help="The features that training keeps of photos it has seen.", no_args_is_help=True)


def train(
    data: options.Data,
    name: Annotated[str, Option(help="The model's name, as in /classify?model=NAME.")],
    features: Annotated[
        Literal["encoder", "crop-a", "crop-b"] | None, Option(show_default="encoder")
    ] = None,
    extend: Annotated[
        str | None, Option(metavar="MODEL", help="Add the photos to this model, such as default.")
    ] = None,
    promote: Annotated[bool, Option(help="Make the new version the active one.")] = True,
    store: options.Store = None,
    detector: options.Detector = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Train a model on labelled photos, and put it in the store."""
    from gpface.pipeline import Pipeline
    from model_store.store import ModelStore, bundled_recipe, check_name
    from training import train as steps
    from training.data.extraction import extract
    from training.data.photos import check_labels, read_photos, two_classes
    from training.machine import computing_on

    check_name(name)
    if extend and features:
        raise BadParameter("--extend keeps that model's features; leave out --features.")
    settings = options.settings_with(store=store, detector=detector)
    models, photos = ModelStore(settings.store), read_photos(data)
    if base := models.load(extend) if extend else None:
        classes, recipe = base.classes, base.recipe
        check_labels(photos, classes)
    else:
        classes, recipe = two_classes(photos), bundled_recipe().variant(features or "encoder")

    with computing_on(scheduler):
        with progress("Finding faces", len(photos)) as advance:
            found = extract(photos, Pipeline(settings), recipe, advance, cached=True)
        report_skipped(found := steps.distinct_faces(found))
        with progress("Training"):
            trained = (
                steps.extend_process(base, found) if base else steps.train_process(found, classes)
            )
    record = trained.record
    version = models.save(name, classes, recipe, trained.process, record)
    if promote:
        models.promote(name, version)

    counts = ", ".join(f"{count} {label}" for label, count in sorted(record["faces"].items()))
    say(f"Faces used: {len(found.used)} ({counts}). Files skipped: {len(found.skipped)}.")
    say(f"Log evidence: {record['log_evidence']:.2f} ({record['method']})")
    say(f"Leave-one-out error: {record['leave_one_out_error']:.1%}")
    say(f"Stored {name} {version} in {models.root}{'' if promote else ', not yet active'}.")
    if recipe.encoder is None:
        complain(
            "This model and the feature cache hold the training faces themselves, as small "
            "pictures. Share the model only where you may share those."
        )


def report_skipped(found: "Extraction") -> None:
    for photo, reason in found.skipped:
        complain(f"Skipped {photo.path}: {reason}")


@cache.command()
def clear() -> None:
    """Delete the feature cache."""
    from training.data.feature_cache import cache_folder

    if (folder := cache_folder(options.settings_with().cache)).exists():
        shutil.rmtree(folder)
    say(f"Cleared {folder}.")
