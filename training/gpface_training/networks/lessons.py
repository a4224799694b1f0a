"""One stage of a face or context tower's training."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional

from gpface_training.networks.corpus import TrainingFace
from gpface_training.networks.optimise import optimise
from gpface_training.networks.syllabus import BATCH, Batch, Sets, Syllabus, labels_of
from gpface_training.networks.towers import DISTILLED, FEMALE, OLDER, Tower, as_batch
from gpface_training.networks.views import View

_AGE_WEIGHT = 0.35


@dataclass(frozen=True)
class Lesson:
    syllabus: Syllabus
    rate: float
    # How many faces of a batch are blended with another.
    morphed: int = 0

    def teach(self, tower: Tower, steps: int, checkpoint: Path, held_out: Sets) -> None:
        def batch_loss(network: nn.Module, rng: Random) -> Tensor:
            batch = self.batch(tower, rng)
            return self.loss(network(batch.pixels), batch)

        def validate(network: nn.Module) -> str:
            view = self.syllabus.view
            return "; ".join(f"{name} {_score(network, view, f)}" for name, f in held_out.items())

        optimise(tower, batch_loss, validate, steps, checkpoint, rate=self.rate)

    def batch(self, tower: Tower, rng: Random) -> Batch:
        pixels, targets, known, components = self.syllabus.draw(rng)
        if self.morphed:
            _morph(tower, pixels[: self.morphed], targets[: self.morphed], rng)
        whole = known >= self.morphed
        return Batch(pixels, targets, known[whole], components[whole])

    def loss(self, outputs: Tensor, batch: Batch) -> Tensor:
        losses = functional.binary_cross_entropy_with_logits(
            outputs[:, : OLDER.stop], batch.targets, reduction="none"
        ).mean(0)
        misses = (outputs[batch.known, DISTILLED] - batch.components).square().mean(1).sum()
        distilled = misses / ((BATCH - self.morphed) * self.syllabus.portrait_share**0.5)
        return losses[FEMALE] + _AGE_WEIGHT * losses[OLDER].sum() + distilled


def _morph(tower: Tower, pixels: Tensor, targets: Tensor, rng: Random) -> None:
    """Mixup (Zhang et al., 2018), in place. Aligned faces blend into faces that could exist."""
    shares = torch.tensor([rng.uniform(0, 0.5) for _ in targets])[:, None]
    even = tower.standardised(pixels)
    pixels.copy_(128 + 40 * even.lerp(even.roll(1, 0), shares[..., None, None]))
    targets.lerp_(targets.roll(1, 0), shares)


def _score(network: nn.Module, view: View, faces: Sequence[TrainingFace]) -> str:
    batches = as_batch([view(face, None, {}) for face in faces]).split(BATCH)
    odds = torch.cat([(network(batch) + network(batch.flip(3))) / 2 for batch in batches])
    labels = labels_of(faces)
    log_loss = functional.binary_cross_entropy_with_logits(odds[:, FEMALE], labels[:, FEMALE])
    right = ((odds[:, FEMALE] > 0) == labels[:, FEMALE]).float().mean()
    bands_off = ((odds[:, OLDER] > 0) != labels[:, OLDER]).sum(1).float().mean()
    return f"{right:.2%} right, log loss {log_loss:.4f}, age {bands_off:.3f} bands off"
