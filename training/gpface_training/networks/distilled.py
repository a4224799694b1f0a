"""What the backbone sees in each portrait, so that the encoder learns more than gender and age."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from joblib import Memory

from gpface.alignment import Window, crop
from gpface.arrays import Floats
from gpface.network import Network
from gpface_training import framing
from gpface_training.networks.corpus import TrainingFace

COMPONENTS = 64
# Each takes the backbone 60 ms.
MOST_TAUGHT = 6000


def backbone_embeddings(backbone: Network, faces: Sequence[TrainingFace], cache: Path) -> Floats:
    embed = Memory(cache, verbose=0).cache(_embed, ignore=["backbone", "faces"])
    embeddings: Floats = embed(backbone, faces, len(faces))
    return embeddings


def components_of(embeddings: Floats) -> Floats:
    """The leading principal components, half whitened, with a mean square of one."""
    left, deviations, _ = np.linalg.svd(embeddings - embeddings.mean(0), full_matrices=False)
    components = np.zeros((len(embeddings), COMPONENTS))
    components[:, : len(deviations)] = (left * np.sqrt(deviations))[:, :COMPONENTS]
    return components / np.sqrt(np.mean(components**2))


def embedded(backbone: Network, faces: Sequence[TrainingFace], window: Window) -> Floats:
    crops = (crop(face.picture, face.placement, window, framing.BACKBONE_FILL) for face in faces)
    return np.array([backbone(pixels)[0] for pixels in crops])


def _embed(backbone: Network, faces: Sequence[TrainingFace], _cache_key: int) -> Floats:
    return embedded(backbone, faces, framing.for_attributes(framing.BACKBONE))
