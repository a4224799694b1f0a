"""The recipes that new models can be trained on."""

from contextlib import suppress
from dataclasses import replace

from gpface.alignment import Window
from gpface.classifiers.second_opinion import SecondOpinion
from gpface.edges import EdgeRecipe
from gpface.errors import WrongModelKindError
from gpface.model import Model
from gpface.recipes import AppearanceRecipe, BackboneRecipe, PixelRecipe, Recipe
from gpface.stored import load_model, opened
from gpface_store.errors import UnknownModelError
from gpface_store.store import ACCURATE_MODEL, BUNDLED, ModelStore
from gpface_training import framing

_PAPER_WINDOWS = {"crop-a": framing.CROP_A, "crop-b": framing.CROP_B}
# From the hair to the chin.
_EDGES_WINDOW = Window(64, 80, span=1.0, centre_y=-0.1)


def bundled_recipe(name: str = "encoder") -> Recipe:
    """`encoder`, `edges` or a crop, on the bundled networks, whatever a store calls `default`."""
    encoder = load_model(store=BUNDLED).recipe
    edges = EdgeRecipe("edges", encoder.locator, _EDGES_WINDOW)
    return {recipe.name: recipe for recipe in (encoder, edges, *paper_recipes())}[name]


def paper_recipes() -> list[PixelRecipe]:
    locator = load_model(store=BUNDLED).recipe.locator
    return [PixelRecipe(name, locator, window) for name, window in _PAPER_WINDOWS.items()]


def fetched_backbone(store: ModelStore) -> BackboneRecipe | None:
    with suppress(UnknownModelError):
        model = opened(store.load(ACCURATE_MODEL))
        if isinstance(model, Model) and isinstance(model.classifier, SecondOpinion):
            backbone = model.classifier.backbone
            return replace(backbone, window=framing.for_attributes(backbone.window))
    return None


def automatic_recipes(store: ModelStore) -> list[Recipe]:
    """What `auto` chooses from, cheapest first. None of them stores a face."""
    return [recipe for recipe in (bundled_recipe(), fetched_backbone(store)) if recipe]


def stored_appearance(store: ModelStore, name: str) -> AppearanceRecipe:
    if not isinstance(recipe := opened(store.load(name)).recipe, AppearanceRecipe):
        raise WrongModelKindError(f"Model {name!r} holds no appearance model.")
    return recipe


def choose_recipe(store: ModelStore, features: str, appearance: str | None) -> Recipe | None:
    """A stored `appearance` model wins. None stands for one of the training photos themselves."""
    if appearance is not None:
        return stored_appearance(store, appearance)
    if features != "backbone":
        return None if features == "appearance" else bundled_recipe(features)
    if backbone := fetched_backbone(store):
        return backbone
    raise UnknownModelError(f"The store has no backbone. Run: gpface models fetch {ACCURATE_MODEL}")
