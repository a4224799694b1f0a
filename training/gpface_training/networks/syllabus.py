"""Draws the batches that the face and context towers learn from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from gpface.arrays import Floats
from gpface.finder import FaceFinder
from gpface_training.networks.corpus import AGE_BANDS, Corpus, Source, Split, TrainingFace, reframed
from gpface_training.networks.scenery import scenery_patch
from gpface_training.networks.towers import as_batch
from gpface_training.networks.views import View, lenders_among

BATCH = 192
# Crops without a face, with one half as their target, so that the unfamiliar scores near zero.
FACELESS = 3
# Rare ages are drawn more often: in proportion to their number to this power.
_AGE_EVENNESS = 0.7

Sets = Mapping[Source, Sequence[TrainingFace]]


class Batch(NamedTuple):
    pixels: Tensor
    # The chance of `female`, and of being older than each band.
    targets: Tensor
    # The rows whose backbone components are known, and those components.
    known: Tensor
    components: Tensor


def both_sets(corpus: Corpus, split: Split) -> Sets:
    sources: tuple[Source, ...] = "portraits", "fairface32"
    return {source: corpus.faces(source, split) for source in sources}


def framed_by(finder: FaceFinder, sets: Sets) -> Sets:
    """The pictures are shared with `sets`."""
    return {**sets, "fairface32": [reframed(face, finder) for face in sets["fairface32"]]}


class Syllabus:
    def __init__(self, sets: Sets, view: View, portrait_share: float, components: Floats) -> None:
        """`components` has a row for each of the first portraits."""
        self.view, self.portrait_share = view, portrait_share
        portraits, thumbnails = sets["portraits"], sets["fairface32"]
        weights = _drawing_weights(portraits, portrait_share)
        weights += _drawing_weights(thumbnails, 1 - portrait_share)
        self._faces, self._cumulative = [*portraits, *thumbnails], list(accumulate(weights))
        self._lenders, self._labels = lenders_among(portraits), labels_of(self._faces)
        self._components = torch.from_numpy(components).float()

    def draw(self, rng: Random) -> Batch:
        everyone = range(len(self._faces))
        chosen = rng.choices(everyone, cum_weights=self._cumulative, k=BATCH - FACELESS)
        crops = [self.view(self._faces[at], rng, self._lenders) for at in chosen]
        size, _, channels = crops[0].shape
        crops += [scenery_patch(rng, size)[..., :channels] for _ in range(FACELESS)]
        rows = torch.tensor(chosen)
        targets = functional.pad(self._labels[rows], (0, 0, 0, FACELESS), value=0.5)
        (known,) = torch.where(rows < len(self._components))
        return Batch(as_batch(crops), targets, known, self._components[rows[known]])


def labels_of(faces: Sequence[TrainingFace]) -> Tensor:
    older = range(len(AGE_BANDS) - 1)
    rows = [[face.female, *(face.age_band > band for band in older)] for face in faces]
    return torch.tensor(rows, dtype=torch.float32)


def _drawing_weights(faces: Sequence[TrainingFace], share: float) -> list[float]:
    """They sum to `share`, and at each age women and men are drawn equally."""
    ages = Counter(face.age_band for face in faces)
    alike = Counter((face.age_band, face.female) for face in faces)
    weights = [ages[f.age_band] ** _AGE_EVENNESS / alike[f.age_band, f.female] for f in faces]
    total = sum(weights)
    return [share * weight / total for weight in weights]
