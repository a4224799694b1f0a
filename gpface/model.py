"""A trained model: everything between a detector's proposal and a label."""

from dataclasses import dataclass

from gpface.errors import WrongModelKindError
from gpface.gaussian_process import GaussianProcess
from gpface.linear import Gallery, SparseClassifier
from gpface.recipes import AppearanceRecipe, Recipe

# An appearance model that is stored on its own has no classifier.
Classifier = GaussianProcess | SparseClassifier | Gallery | None


@dataclass(frozen=True)
class Model:
    name: str
    version: str
    # The label of a negative score, then of a positive one; or the people in a gallery.
    classes: tuple[str, ...]
    recipe: Recipe
    classifier: Classifier

    def two_class(self) -> GaussianProcess | SparseClassifier:
        if not isinstance(self.classifier, GaussianProcess | SparseClassifier):
            raise WrongModelKindError(f"Model {self.name!r} is not a classifier of two classes.")
        return self.classifier

    def appearance(self) -> AppearanceRecipe:
        if not isinstance(self.recipe, AppearanceRecipe):
            raise WrongModelKindError(f"Model {self.name!r} holds no appearance model.")
        return self.recipe

    def gallery(self) -> Gallery:
        if not isinstance(self.classifier, Gallery):
            raise WrongModelKindError(f"Model {self.name!r} is not a model of enrolled people.")
        return self.classifier
