"""How new models frame a face. Each model stores its own copy, so a change here alters none."""

from dataclasses import replace

import numpy as np

from gpface.alignment import Template, Window
from gpface.locator import Locator, Oval
from gpface.network import Network

# In the unit square that FairFace's crops fill, with the origin at its centre.
TEMPLATE = Template(
    np.array([-0.181 - 0.203j, 0.181 - 0.203j, 0.012j, -0.153 + 0.18j, 0.153 + 0.18j])
)
MIRRORED_ORDER = [1, 0, 2, 4, 3]
_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
OUTLINE = 0.37 * np.cos(_ANGLES) + 1j * (0.48 * np.sin(_ANGLES) - 0.05)

LOCATOR = Window(48, 48, span=1.1)
# The middle two thirds of the encoder's crop are the square that FairFace's crops fill.
ENCODER = Window(96, 96, span=1.5)
INNER_FACE = Window(64, 64, span=1.0)
BACKBONE = Window(224, 224, span=1.6)
BACKBONE_FILL = 128
# Figure 3 of Kim et al.: the normalised face, with hair and outline, and the inner face.
NORMALISED = Window(256, 256, span=1.5, centre_y=-0.15)
CROP_A = Window(46, 56, span=1.1, centre_y=-0.15)
CROP_B = Window(16, 20, span=0.6, centre_y=-0.04)


def for_attributes(window: Window) -> Window:
    """A backbone's crop, made tighter so that its features are of the face and not of clothes."""
    return replace(window, span=0.75 * window.span)


def new_locator(graph: bytes) -> Locator:
    return Locator(
        Network(graph),
        LOCATOR,
        TEMPLATE,
        # The medians of YuNet's boxes on the training portraits.
        Oval(width=0.79, height=1.08, centre_y=-0.07),
        pass_marks=(-3.0, -0.75, 1.25),
        settled=0.03,
        whole_picture_odds=0.25,
    )
