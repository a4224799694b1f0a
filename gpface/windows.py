"""The crops that the networks and the paper's recipes read."""

from gpface.alignment import Window

LOCATOR = Window(48, 48, span=1.1)
# The middle two thirds of the encoder's crop are the square that FairFace's crops fill.
ENCODER = Window(96, 96, span=1.5)
INNER_FACE = Window(64, 64, span=1.0)
# Figure 3 of Kim et al.: the normalised face, with hair and outline, and the inner face.
NORMALISED = Window(256, 256, span=1.5, centre_y=-0.15)
CROP_A = Window(46, 56, span=1.1, centre_y=-0.15)
CROP_B = Window(16, 20, span=0.6, centre_y=-0.04)
