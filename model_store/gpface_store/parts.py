"""How each kind of recipe and classifier is split into manifest fields and files, and back."""

import numpy as np

from gpface.appearance.mesh import Mesh
from gpface.appearance.model import AppearanceModel, Subspace
from gpface.gaussian_process import GaussianProcess
from gpface.kernel import Kernel
from gpface.linear import Gallery, SparseClassifier
from gpface.locator import Locator
from gpface.model import Classifier
from gpface.recipes import AppearanceRecipe, EncoderRecipe, PixelRecipe, Recipe
from gpface_store import manifest
from gpface_store.files import FileReader, FileWriter

_PROCESS = ("support", "alpha", "labels", "variance_factor", "variance_signs")
_SPARSE = ("weights",)
_GALLERY = ("weights", "biases")
_MESH = ("reference", "triangles")
_SUBSPACES = ("shape", "texture", "combined")
_SUBSPACE = ("mean", "components", "eigenvalues")


def write_recipe(recipe: Recipe, files: FileWriter) -> manifest.StoredRecipe:
    files.network("locator", recipe.locator.network)
    match recipe:
        case EncoderRecipe():
            files.network("encoder", recipe.encoder)
            return manifest.StoredCrop(kind="encoder", name=recipe.name, window=recipe.window)
        case PixelRecipe():
            return manifest.StoredCrop(kind="pixels", name=recipe.name, window=recipe.window)
        case AppearanceRecipe(appearance=appearance):
            files.arrays(appearance.mesh, _MESH, "mesh_")
            for name in _SUBSPACES:
                files.arrays(getattr(appearance, name), _SUBSPACE, f"{name}_")
            return manifest.StoredAppearance(name=recipe.name, detected=appearance.detected)
    raise TypeError(f"The format has no place for a {type(recipe).__name__}.")


def read_recipe(stored: manifest.StoredRecipe, files: FileReader) -> Recipe:
    locator = Locator(files.network("locator"))
    if stored.kind == "appearance":
        subspaces = {name: Subspace(**files.arrays(_SUBSPACE, f"{name}_")) for name in _SUBSPACES}
        mesh = Mesh(**files.arrays(_MESH, "mesh_"))
        appearance = AppearanceModel(mesh, **subspaces, detected=stored.detected)
        return AppearanceRecipe(stored.name, locator, appearance)
    if stored.kind == "encoder":
        return EncoderRecipe(stored.name, locator, stored.window, files.network("encoder"))
    return PixelRecipe(stored.name, locator, stored.window)


def write_classifier(classifier: Classifier, files: FileWriter) -> manifest.StoredClassifier:
    match classifier:
        case GaussianProcess():
            files.arrays(classifier, _PROCESS)
            return manifest.StoredProcess(**vars(classifier.kernel), epsilon=classifier.epsilon)
        case SparseClassifier():
            files.arrays(classifier, _SPARSE)
            return manifest.StoredSparse(bias=classifier.bias, slope=classifier.slope)
        case Gallery():
            files.arrays(classifier, _GALLERY)
            return manifest.StoredGallery(threshold=classifier.threshold)
    return None


def read_classifier(stored: manifest.StoredClassifier, files: FileReader) -> Classifier:
    match stored:
        case manifest.StoredProcess():
            scales = np.array(stored.inverse_scales)
            kernel = Kernel(stored.v0, stored.v1, stored.v2, scales, stored.discrete)
            return GaussianProcess(kernel, stored.epsilon, **files.arrays(_PROCESS))
        case manifest.StoredSparse():
            return SparseClassifier(**files.arrays(_SPARSE), bias=stored.bias, slope=stored.slope)
        case manifest.StoredGallery():
            return Gallery(**files.arrays(_GALLERY), threshold=stored.threshold)
    return None
