"""`gpface train`, `gpface enrol` and `gpface cache`."""

import shutil
from typing import TYPE_CHECKING, Annotated, Literal

from typer import BadParameter, Option, Typer

from gpface.limits import DEFAULT_GALLERY
from gpface_cli import options
from gpface_cli.output import FACES_NOTICE, complain, progress, report_skipped, say

if TYPE_CHECKING:
    from gpface_store import ModelStore
    from gpface_training.data.photos import Photo
    from gpface_training.data.representation import Representation
    from gpface_training.train import Trained

    from gpface.recipes import Recipe
    from gpface.settings import Settings

cache = Typer(help="The features that training keeps of photos it has seen.", no_args_is_help=True)

Features = Annotated[
    Literal["encoder", "crop-a", "crop-b", "appearance"] | None,
    Option(show_default="encoder for gp, appearance for sparse"),
]
Appearance = Annotated[
    str | None, Option(metavar="NAME", help="Use this stored appearance model as the features.")
]
Promote = Annotated[bool, Option(help="Make the new version the active one.")]

_SUMMARY = {
    "method": "Method: {}",
    "log_evidence": "Log evidence: {:.2f}",
    "leave_one_out_error": "Leave-one-out error: {:.1%}",
    "features_in_use": "Features in use: {}",
    "held_out_error": "Error on held-out folds: {:.1%}",
    "held_out_recognised": "Held-out photos recognised: {:.1%}",
}


def train(
    data: options.Data,
    name: Annotated[str, Option(help="The model's name, as in /classify?model=NAME.")],
    features: Features = None,
    classifier: Literal["gp", "sparse"] = "gp",
    appearance: Appearance = None,
    extend: Annotated[
        str | None, Option(metavar="MODEL", help="Add the photos to this model, such as default.")
    ] = None,
    promote: Promote = True,
    store: options.Store = None,
    detector: options.Detector = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Train a model on labelled photos, and put it in the store."""
    from gpface_store.store import ModelStore
    from gpface_training import train as steps
    from gpface_training.data.photos import read_photos, relabelled, two_classes
    from gpface_training.machine import computing_on

    if extend and (features or appearance or classifier != "gp"):
        raise BadParameter("--extend keeps that model's features and classifier.")
    settings = options.settings_with(store=store, detector=detector)
    models, photos = ModelStore(settings.store), read_photos(data)
    models.check_role(name, "two-class")
    with computing_on(scheduler):
        if extend:
            (base := models.load(extend)).two_class()
            faces = _represent(relabelled(photos, base.classes), base.recipe, settings)
            trained = steps.extend_process(faces, base)
        else:
            classes = two_classes(photos)
            usual = "encoder" if classifier == "gp" else "appearance"
            faces = _represent(photos, _recipe(models, features, appearance, usual), settings)
            with progress("Training"):
                fit = steps.train_process if classifier == "gp" else steps.train_sparse
                trained = fit(faces, classes)
    _keep(models, name, trained, promote)


def enrol(
    data: options.Data,
    name: Annotated[
        str, Option(help="The model's name, as in /identify?model=NAME.")
    ] = DEFAULT_GALLERY,
    appearance: Appearance = None,
    promote: Promote = True,
    store: options.Store = None,
    detector: options.Detector = None,
) -> None:
    """Train the model behind POST /identify, with a label for each person.

    Enrol only people who have consented. This is not fit for access control.
    """
    from gpface_store.store import ModelStore
    from gpface_training import train as steps
    from gpface_training.data.photos import read_photos

    settings = options.settings_with(store=store, detector=detector)
    models = ModelStore(settings.store)
    models.check_role(name, "gallery")
    faces = _represent(read_photos(data), _recipe(models, None, appearance, "appearance"), settings)
    with progress("Training"):
        trained = steps.enrol(faces)
    _keep(models, name, trained, promote)


@cache.command()
def clear() -> None:
    """Delete the feature cache."""
    from gpface_training.data.feature_cache import cache_folder

    if (folder := cache_folder(options.settings_with().cache)).exists():
        shutil.rmtree(folder)
    say(f"Cleared {folder}.")


def _recipe(
    models: "ModelStore", features: str | None, appearance: str | None, usual: str
) -> "Recipe | None":
    """None stands for an appearance model of the training photos themselves."""
    from gpface_store.store import bundled_recipe

    if appearance and features not in (None, "appearance"):
        raise BadParameter(f"--appearance cannot go with --features {features}.")
    if appearance:
        return models.load(appearance).appearance()
    return None if (features or usual) == "appearance" else bundled_recipe(features or usual)


def _represent(
    photos: "list[Photo]", recipe: "Recipe | None", settings: "Settings"
) -> "Representation":
    from gpface_store.store import bundled_recipe
    from gpface_training.data.representation import by_own_appearance, by_recipe

    from gpface.pipeline import Pipeline

    with progress("Finding faces", len(photos) if recipe else None) as advance:
        if recipe:
            faces = by_recipe(photos, Pipeline(settings), recipe, advance)
        else:
            faces = by_own_appearance(photos, Pipeline(settings), bundled_recipe().locator)
    report_skipped(faces.found.skipped)
    return faces


def _keep(models: "ModelStore", name: str, trained: "Trained", promote: bool) -> None:
    version, record = models.save(name, **vars(trained)), trained.training
    if promote:
        models.promote(name, version)
    counts = ", ".join(f"{count} {label}" for label, count in sorted(record["faces"].items()))
    used = sum(record["faces"].values())
    say(f"Faces used: {used} ({counts}). Files skipped: {record['skipped']}.")
    for key in filter(record.__contains__, _SUMMARY):
        say(_SUMMARY[key].format(record[key]))
    say(f"Stored {name} {version} in {models.root}{'' if promote else ', not yet active'}.")
    if trained.recipe.name != "encoder":
        complain(FACES_NOTICE)
