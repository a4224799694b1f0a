"""All of the `accurate` model that is ours to ship: everything but the backbone's weights."""

import json
from dataclasses import dataclass
from pathlib import Path

from gpface.alignment import Window
from gpface.arrays import Floats
from gpface.classifiers.process import ProcessClassifier
from gpface.classifiers.second_opinion import SecondOpinion
from gpface.gaussian_process import GaussianProcess
from gpface.model import Model
from gpface.network import Network
from gpface.recipes import BackboneRecipe
from gpface.stored.parts import PartReader, write_part

SHIPPED = Path(__file__).parent / "shipped"
_FIELDS = "blueprint.json"


@dataclass(frozen=True)
class Blueprint:
    # The version of the model that gives the first opinion. The rest is fitted to its features.
    base: str
    below: float
    window: Window
    fill: int
    projection: Floats
    second: GaussianProcess

    @staticmethod
    def read(folder: Path = SHIPPED) -> "Blueprint":
        files = {path.name: path.read_bytes() for path in folder.iterdir()}
        return PartReader(files, {}).read(Blueprint, json.loads(files[_FIELDS]))

    def write(self, folder: Path) -> None:
        files: dict[str, bytes] = {}
        files[_FIELDS] = json.dumps(write_part(self, "blueprint", files), indent=1).encode() + b"\n"
        folder.mkdir(exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)

    def classifier(self, base: Model, backbone: Network) -> SecondOpinion:
        assert base.version == self.base and isinstance(base.classifier, ProcessClassifier)
        return SecondOpinion(
            base.classes,
            base.classifier.process,
            self.below,
            BackboneRecipe("backbone", base.recipe.locator, self.window, self.fill, backbone),
            self.projection,
            self.second,
        )
