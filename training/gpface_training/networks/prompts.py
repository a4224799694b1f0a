"""Directions among the backbone's embeddings, from what its text tower makes of a few phrases."""

import numpy as np
import torch
from transformers import SiglipTextModel, SiglipTokenizer

from gpface.accurate.source import REPOSITORY, REVISION
from gpface.arrays import Floats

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
_CHILDREN = 2
_PHRASES = ("a photo of {}.", "a close-up photo of the face of {}.", "this is {}")


def prompted_directions() -> Floats:
    """A column that points to `female`, and one that points to childhood."""
    tokenizer = SiglipTokenizer.from_pretrained(REPOSITORY, revision=REVISION)
    tower = SiglipTextModel.from_pretrained(REPOSITORY, revision=REVISION)
    texts = [phrase.format(who) for pair in _PEOPLE for who in pair for phrase in _PHRASES]
    with torch.inference_mode():
        found = tower(**tokenizer(texts, padding="max_length", return_tensors="pt")).pooler_output
    unit = torch.nn.functional.normalize(found).double().numpy()
    people = unit.reshape(len(_PEOPLE), 2, len(_PHRASES), -1).mean(2)
    female = (people[:, 1] - people[:, 0]).mean(0)
    child = people[:_CHILDREN].mean((0, 1)) - people[_CHILDREN:].mean((0, 1))
    return np.column_stack([female, child])
