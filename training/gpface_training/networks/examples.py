"""Example pictures that show no real person: each is the mean of many training portraits."""

from pathlib import Path

import numpy as np
from PIL import Image

from gpface.alignment import Window, crop
from gpface_training.networks.corpus import Corpus

_WINDOW = Window(320, 400, span=1.6, centre_y=-0.05)
_FACES_EACH = 2000


def write_average_faces(corpus: Corpus, folder: Path) -> None:
    portraits = corpus.faces("portraits", "network")
    for name, female in (("average-woman.jpg", True), ("average-man.jpg", False)):
        faces = [face for face in portraits if face.female == female][:_FACES_EACH]
        total = sum(crop(face.picture, face.placement, _WINDOW).astype(float) for face in faces)
        Image.fromarray(np.asarray(total / len(faces), np.uint8)).save(folder / name, quality=90)
