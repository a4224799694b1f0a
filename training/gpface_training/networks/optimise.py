"""One training loop for every network, with checkpoints."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn

from gpface_training.networks.muon import Muon

logger = logging.getLogger(__name__)

BatchLoss = Callable[[nn.Module, Random], Tensor]
_CHECKPOINT_EVERY = 500


def optimise(
    network: nn.Module,
    batch_loss: BatchLoss,
    validate: Callable[[nn.Module], str],
    steps: int,
    checkpoint: Path,
    *,
    rate: float,
    decay: float = 0.1,
) -> None:
    """Train `network` in place, going on from `checkpoint` if it exists."""
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    convolutions = [m for m in network.modules() if isinstance(m, nn.Conv2d)]
    # Not the first layer, nor the heads, which have biases.
    filters = [m.weight for m in convolutions if m.bias is None][1:]
    others = [p for p in network.parameters() if all(p is not weight for weight in filters)]
    optimisers = [
        Muon(filters, rate, decay),
        torch.optim.AdamW(others, rate, weight_decay=0.01, fused=True),
    ]
    done = 0
    if checkpoint.exists():
        done, *states = torch.load(checkpoint, weights_only=True)
        for part, state in zip([network, *optimisers], states, strict=True):
            part.load_state_dict(state)  # type: ignore[attr-defined]

    # Emulated bfloat16 is many times slower than float32.
    half_precision = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    started = time.monotonic()
    for step in range(done + 1, steps + 1):
        network.train()
        network.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=half_precision):
            # By name too, so that no two stages see the same batches.
            loss = batch_loss(network, Random(f"{checkpoint.stem} {step}"))
        torch.autograd.backward(loss)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(step / 50, 1, 1.3 * (1 - step / steps))
            optimiser.step()
        if step % _CHECKPOINT_EVERY == 0 or step == steps:
            partial = checkpoint.with_suffix(".partial")
            torch.save([step, network.state_dict(), *(o.state_dict() for o in optimisers)], partial)
            partial.replace(checkpoint)
        if step % (4 * _CHECKPOINT_EVERY) == 0 or step == steps:
            with torch.inference_mode():
                report = validate(network.eval())
            elapsed = time.monotonic() - started
            logger.info("%s %d/%d, %.0f s: %s", checkpoint.stem, step, steps, elapsed, report)
    network.eval()
