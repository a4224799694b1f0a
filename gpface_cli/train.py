"""`gpface train`, `gpface enrol` and `gpface cache`."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import BadParameter, Option, Typer

from gpface.limits import DEFAULT_GALLERY
from gpface_cli import options
from gpface_cli.output import Terminal, say
from gpface_cli.train_summary import summarise

if TYPE_CHECKING:
    from gpface_store import ModelStore
    from gpface_training.keeping import Trained

cache = Typer(help="The features that training keeps of photos it has seen.", no_args_is_help=True)

Features = Annotated[
    Literal["auto", "encoder", "backbone", "crop-a", "crop-b", "appearance"],
    Option(
        help="auto takes the better of the encoder and, once fetched, the backbone; "
        "for the sparse classifier, appearance."
    ),
]
Appearance = Annotated[
    str | None, Option(metavar="NAME", help="Use this stored appearance model as the features.")
]
Promote = Annotated[
    bool | None,
    Option(
        help="Make the new version the active one.",
        show_default="yes, unless it only guesses, or the active one has other classes",
    ),
]


def train(
    data: options.Data,
    name: Annotated[str, Option(help="The model's name, as in /classify?model=NAME.")],
    label: options.Label = None,
    features: Features = "auto",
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
    """Train a model of any number of classes on labelled photos, and put it in the store.

    It estimates how a face appears, not who someone is or how they identify.
    """
    from gpface.model import Model
    from gpface.pipeline import Pipeline
    from gpface.stored import load_model
    from gpface_store import ModelStore
    from gpface_training.data.photos import read_photos
    from gpface_training.data.recipes import automatic_recipes, choose_recipe
    from gpface_training.extending import extend_model
    from gpface_training.keeping import check_role
    from gpface_training.machine import computing_on
    from gpface_training.train import train_on_best, train_process, train_sparse

    if extend and (features != "auto" or appearance or classifier != "gp"):
        raise BadParameter("--extend keeps that model's features and classifier.")
    if appearance and features not in ("auto", "appearance"):
        raise BadParameter(f"--appearance cannot go with --features {features}.")
    settings = options.settings_with(store=store, detector=detector)
    models, photos = ModelStore(settings.store), read_photos(data, label)
    check_role(models, name, Model)
    pipeline = Pipeline(settings)
    with computing_on(scheduler):
        if extend:
            base = load_model(extend, store=models.root)
            trained = extend_model(photos, pipeline, base, Terminal())
        elif (features, classifier, appearance) == ("auto", "gp", None):
            trained = train_on_best(photos, pipeline, automatic_recipes(models), Terminal())
        else:
            chosen = "appearance" if features == "auto" else features
            fit = train_process if classifier == "gp" else train_sparse
            trained = fit(photos, pipeline, choose_recipe(models, chosen, appearance), Terminal())
    _keep(models, name, trained, promote)


def enrol(
    data: options.Data,
    name: Annotated[
        str, Option(help="The model's name, as in /identify?model=NAME.")
    ] = DEFAULT_GALLERY,
    label: options.Label = None,
    appearance: Annotated[
        str | None,
        Option(metavar="NAME", help="Use the sparse path on this stored appearance model."),
    ] = None,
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
    from gpface_training.data.recipes import bundled_recipe, stored_appearance
    from gpface_training.enrolling import enrol_people
    from gpface_training.keeping import check_role

    settings = options.settings_with(store=store, detector=detector)
    models, photos = ModelStore(settings.store), read_photos(data, label)
    check_role(models, name, GalleryModel)
    recipe = stored_appearance(models, appearance) if appearance else bundled_recipe("edges")
    _keep(models, name, enrol_people(photos, Pipeline(settings), recipe, Terminal()), promote)


@cache.command()
def clear() -> None:
    """Delete the feature cache."""
    from gpface_training.data.feature_cache import clear_cache

    say(f"Cleared {clear_cache(options.settings_with().cache)}.")


def _keep(models: "ModelStore", name: str, trained: "Trained", promote: bool | None) -> None:
    from gpface_training.keeping import keep

    summarise(trained, keep(models, name, trained, promote), name, models.root)
