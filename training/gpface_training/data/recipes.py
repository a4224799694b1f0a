"""The recipes that new models can be trained on."""

from gpface.errors import WrongModelKindError
from gpface.recipes import AppearanceRecipe, PixelRecipe, Recipe
from gpface.stored import load_model, opened
from gpface_store.store import BUNDLED, ModelStore
from gpface_training import framing

_PAPER_WINDOWS = {"crop-a": framing.CROP_A, "crop-b": framing.CROP_B}


def bundled_recipe(name: str = "encoder") -> Recipe:
    """`encoder`, `crop-a` or `crop-b` on the bundled networks, whatever a store calls `default`."""
    recipe = load_model(store=BUNDLED).recipe
    return (
        recipe if name == recipe.name else PixelRecipe(name, recipe.locator, _PAPER_WINDOWS[name])
    )


def stored_appearance(store: ModelStore, name: str) -> AppearanceRecipe:
    if not isinstance(recipe := opened(store.load(name)).recipe, AppearanceRecipe):
        raise WrongModelKindError(f"Model {name!r} holds no appearance model.")
    return recipe


def choose_recipe(store: ModelStore, features: str, appearance: str | None) -> Recipe | None:
    """A stored `appearance` model wins. None stands for one of the training photos themselves."""
    if appearance is not None:
        return stored_appearance(store, appearance)
    return None if features == "appearance" else bundled_recipe(features)
