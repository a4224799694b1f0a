"""Models whose answers are known, whatever the bundled networks say."""

from dataclasses import dataclass, replace

import numpy as np
from onnx import parser

from gpface.alignment import Window
from gpface.classifiers import Prediction
from gpface.network import Network
from gpface.recipes import EncoderRecipe

# The features are a crop's mean colour. Every face appears 30, from 25 to 40.
_ENCODER = """
<ir_version: 8, opset_import: ["" : 13]>
encoder (uint8[N, 8, 8, 3] crops) => (float[N, 3] colour {}) {{
    pixels = Cast <to = 1> (crops)
    colour = ReduceMean <axes = [1, 2], keepdims = 0> (pixels)
    nothing = Sub(colour, colour)
    same = Constant <value = float[3] {{30.2, 24.6, 40.0}}> ()
    ages = Add(nothing, same)
}}
"""


@dataclass(frozen=True)
class Shades:
    classes: tuple[str, ...]

    def predict(self, features):
        odds = np.exp(3 * np.sin(features[:, :1] / 10 + 2 * np.arange(len(self.classes))))
        return Prediction(self.classes, odds / odds.sum(1, keepdims=True), features[:, 0], None)


def by_brightness(model, classes=("male", "female"), *, ages=False):
    graph = parser.parse_model(_ENCODER.format(", float[N, 3] ages" * ages)).SerializeToString()
    recipe = EncoderRecipe("colour", model.recipe.locator, Window(8, 8, 1), Network(graph))
    return replace(model, recipe=recipe, classifier=Shades(classes))
