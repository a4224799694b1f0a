"""Makes `gpface/video/usual_edges.npy`: what the edges of all faces have in common.

python -m gpface_training.usual_edges PORTRAITS OUTPUT
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gpface import Pipeline, load_model
from gpface.arrays import Floats
from gpface.images import picture_of
from gpface.limits import MAX_PIXELS
from gpface.video.edges import blocks_of, edges_of
from gpface_training.networks.corpus import training_portraits

_PHOTOS, _DIRECTIONS, _SHRINKAGE = 400, 24, 0.1


def usual_edges(photos: Sequence[Path]) -> Floats:
    """Each block's strongest principal components are damped to the level of the next."""
    finder, samples = Pipeline().finder(load_model().recipe), []
    for picture in (picture_of(photo, MAX_PIXELS) for photo in photos):
        samples += [blocks_of(edges_of(picture, one.placement), 2) for one in finder.find(picture)]
    rows = []
    for block in np.concatenate(samples, axis=1):
        variances, directions = np.linalg.eigh(np.cov(block.T))
        strongest = variances[-_DIRECTIONS - 1 :] + _SHRINKAGE * variances.mean()
        damping = 1 - np.sqrt(strongest[0] / strongest[1:])
        rows.append([block.mean(0), *(directions[:, -_DIRECTIONS:] * np.sqrt(damping)).T])
    return np.array(rows, np.float16)


if __name__ == "__main__":
    training = training_portraits(Path(sys.argv[1]))
    np.save(sys.argv[2], usual_edges(training[:_PHOTOS]))
