"""EP's outer loop: update every site at once, damped, until the moments match."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from gpface_training.gp.sites import Sites

FINAL_TOLERANCE = 1e-4
MAX_SWEEPS = 200
_DAMPING = 0.8
_SMALLEST_STEP = 1e-3


class Approximation(Protocol):
    sites: Sites
    matched_sites: Sites
    mismatch: float


A = TypeVar("A", bound=Approximation)


@dataclass(frozen=True)
class Propagated(Generic[A]):
    posterior: A
    converged: bool


def propagate(
    condition: Callable[[Sites], A], start: Sites, tolerance: float, max_sweeps: int
) -> Propagated[A]:
    """`condition` raises LinAlgError for sites that leave no proper posterior or cavity.

    Only negative precisions, which label noise allows, can do that. They are kept, since they
    belong to EP's fixed point, and a step that goes too far is shortened.
    """
    try:
        posterior = condition(start)
    except np.linalg.LinAlgError:
        posterior = condition(Sites.flat(len(start.tau)))
    step = _DAMPING
    for _ in range(max_sweeps):
        if posterior.mismatch < tolerance or step < _SMALLEST_STEP:
            break
        try:
            moved = condition(posterior.sites.toward(posterior.matched_sites, step))
        except np.linalg.LinAlgError:
            step /= 2
            continue
        improved = moved.mismatch < posterior.mismatch
        step = min(step * 1.2, _DAMPING) if improved else max(step * 0.7, min(step, 0.1))
        posterior = moved
    return Propagated(posterior, posterior.mismatch < tolerance)
