"""`gpface train`, `gpface enrol` and `gpface cache`."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import BadParameter, Option, Typer

from gpface.limits import DEFAULT_GALLERY
from gpface_cli import options
from gpface_cli.output import FACES_NOTICE, Terminal, complain, say

if TYPE_CHECKING:
    from gpface_store import ModelStore
    from gpface_training.keeping import Trained

cache = Typer(help="The features that training keeps of photos it has seen.", no_args_is_help=True)

Features = Annotated[
    Literal["encoder", "crop-a", "crop-b", "appearance"] | None,
    Option(show_default="encoder for gp, appearance for sparse"),
]
Appearance = Annotated[
    str | None, Option(metavar="NAME", help="Use this stored appearance model as the features.")
]
Promote = Annotated[
    bool | None,
    Option(
        help="Make the new version the active one.",
        show_default="yes, unless the active one has other classes",
    ),
]

_USUAL_FEATURES = {"gp": "encoder", "sparse": "appearance"}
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
    promote: Promote = None,
    store: options.Store = None,
    detector: options.Detector = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Train a model on labelled photos, and put it in the store."""
    from gpface.model import Model
    from gpface.pipeline import Pipeline
    from gpface.stored import load_model
    from gpface_store import ModelStore
    from gpface_training.data.photos import read_photos
    from gpface_training.data.recipes import choose_recipe
    from gpface_training.keeping import check_role
    from gpface_training.machine import computing_on
    from gpface_training.train import extend_model, train_model

    if extend and (features or appearance or classifier != "gp"):
        raise BadParameter("--extend keeps that model's features and classifier.")
    if appearance and features not in (None, "appearance"):
        raise BadParameter(f"--appearance cannot go with --features {features}.")
    settings = options.settings_with(store=store, detector=detector)
    models, photos = ModelStore(settings.store), read_photos(data)
    check_role(models, name, Model)
    with computing_on(scheduler):
        if extend:
            base = load_model(extend, store=models.root)
            trained = extend_model(photos, Pipeline(settings), base, Terminal())
        else:
            recipe = choose_recipe(models, features or _USUAL_FEATURES[classifier], appearance)
            trained = train_model(photos, Pipeline(settings), recipe, classifier, Terminal())
    _keep(models, name, trained, promote)


def enrol(
    data: options.Data,
    name: Annotated[
        str, Option(help="The model's name, as in /identify?model=NAME.")
    ] = DEFAULT_GALLERY,
    appearance: Appearance = None,
    promote: Promote = None,
    store: options.Store = None,
    detector: options.Detector = None,
) -> None:
    """Train the model behind POST /identify, with a label for each person.

    Enrol only people who have consented. This is not fit for access control.
    """
    from gpface.model import GalleryModel
    from gpface.pipeline import Pipeline
    from gpface_store import ModelStore
    from gpface_training.data.photos import read_photos
    from gpface_training.data.recipes import choose_recipe
    from gpface_training.keeping import check_role
    from gpface_training.train import enrol_people

    settings = options.settings_with(store=store, detector=detector)
    models, photos = ModelStore(settings.store), read_photos(data)
    check_role(models, name, GalleryModel)
    recipe = choose_recipe(models, "appearance", appearance)
    _keep(models, name, enrol_people(photos, Pipeline(settings), recipe, Terminal()), promote)


@cache.command()
def clear() -> None:
    """Delete the feature cache."""
    from gpface_training.data.feature_cache import clear_cache

    say(f"Cleared {clear_cache(options.settings_with().cache)}.")


def _keep(models: "ModelStore", name: str, trained: "Trained", promote: bool | None) -> None:
    from gpface_training.keeping import keep

    kept, record = keep(models, name, trained, promote), trained.training
    counts = ", ".join(f"{count} {label}" for label, count in sorted(record["faces"].items()))
    used = sum(record["faces"].values())
    say(f"Faces used: {used} ({counts}). Files skipped: {record['skipped']}.")
    for key in filter(record.__contains__, _SUMMARY):
        say(_SUMMARY[key].format(record[key]))
    state = "" if kept.active else ", not yet active"
    say(f"Stored {name} {kept.version} in {models.root}{state}.")
    if kept.other_classes:
        complain(
            f"Callers of {name} expect {' or '.join(kept.other_classes)}. To give them this "
            f"model's classes instead, run: gpface models promote {name} {kept.version}"
        )
    if trained.recipe.name != "encoder":
        complain(FACES_NOTICE)
