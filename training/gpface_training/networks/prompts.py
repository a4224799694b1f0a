"""Directions among the backbone's embeddings, from what its text tower makes of a few phrases."""

import numpy as np
import torch
from transformers import SiglipTextModel, SiglipTokenizer

from gpface.accurate.source import WEIGHTS
from gpface.arrays import Floats

Pairs = list[tuple[str, str]]

# Male, then female, from the youngest to the oldest.
_PEOPLE = [
    ("a baby boy", "a baby girl"),
    ("a boy", "a girl"),
    ("a teenage boy", "a teenage girl"),
    ("a young man", "a young woman"),
    ("a man", "a woman"),
    ("a male person", "a female person"),
    ("an old man", "an old woman"),
]
_PHRASES = ("a photo of {}.", "a close-up photo of the face of {}.", "this is {}")
# Sharp, then blurred.
_QUALITIES = [
    ("a sharp photo of a face.", "a blurry photo of a face."),
    ("a high resolution photo of a person.", "a pixelated low resolution photo of a person."),
]
# What people most often train on: without it, and with it.
_ATTRIBUTES = [
    ("a serious person with a neutral face", "a smiling person"),
    ("a person with a closed mouth", "a person with an open mouth, showing teeth"),
    ("a person", "a person wearing glasses"),
    ("a clean-shaven person", "a person with a beard"),
    ("a person with short hair", "a person with long hair"),
    ("a person with dark hair", "a person with light hair"),
    ("a person with a full head of hair", "a bald person"),
    ("a bareheaded person", "a person wearing a hat"),
]
ATTRIBUTES = len(_ATTRIBUTES)


def opinion_directions() -> Floats:
    """A column that points to `female`, and one that points to a picture too poor to read."""
    return _directions([_phrased(_PEOPLE), _QUALITIES])


def attribute_directions() -> Floats:
    return _directions([_phrased([pair]) for pair in _ATTRIBUTES])


def _phrased(pairs: Pairs) -> Pairs:
    return [(phrase.format(a), phrase.format(b)) for a, b in pairs for phrase in _PHRASES]


def _directions(columns: list[Pairs]) -> Floats:
    """Each points from its pairs' first texts to their second."""
    tokenizer = SiglipTokenizer.from_pretrained(WEIGHTS.repository, revision=WEIGHTS.revision)
    tower = SiglipTextModel.from_pretrained(WEIGHTS.repository, revision=WEIGHTS.revision)
    directions = []
    for pairs in columns:
        texts = [text for pair in pairs for text in pair]
        with torch.inference_mode():
            found = tower(**tokenizer(texts, padding="max_length", return_tensors="pt"))
        unit = torch.nn.functional.normalize(found.pooler_output).double().numpy()
        directions.append((unit[1::2] - unit[::2]).mean(0))
    return np.column_stack(directions)
