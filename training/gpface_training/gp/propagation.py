"""EP's outer loop: update every site at once, damped, until the moments match."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Generic, Protocol, TypeVar

import numpy as np

from gpface.arrays import Floats
from gpface_training.gp.sites import Sites, Tilted

FINAL_TOLERANCE = 1e-4
MAX_SWEEPS = 200
_DAMPING = 0.9
_SMALLEST_STEP = 1e-3
# Below this mismatch a sweep is nearly linear in the sites, so the last few predict the next.
_NEARLY_LINEAR = 0.5
_SWEEPS_REMEMBERED = 6


class Approximation(Protocol):
    sites: Sites
    tilted: Tilted

    def better_sites(self) -> Sites: ...


A = TypeVar("A", bound=Approximation)


@dataclass(frozen=True)
class Propagated(Generic[A]):
    posterior: A
    converged: bool
    # One step further, which costs nothing: the best start for the next run.
    next_sites: Sites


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
    step = longest = _DAMPING
    mismatch = posterior.tilted.mismatch()
    recent: deque[Floats] = deque(maxlen=_SWEEPS_REMEMBERED)
    for sweep in count():
        if mismatch > _NEARLY_LINEAR:
            recent.clear()
        sites, matched = posterior.sites, posterior.better_sites()
        recent.append(np.array([[sites.tau, sites.nu], [matched.tau, matched.nu]]))
        next_sites = _next_sites(np.array(recent), step, posterior.tilted)
        if mismatch < tolerance or step < _SMALLEST_STEP or sweep >= max_sweeps:
            break
        try:
            posterior = condition(next_sites)
        except np.linalg.LinAlgError:
            step /= 2
            recent.clear()
            continue
        before, mismatch = mismatch, posterior.tilted.mismatch()
        if mismatch < before:
            step = min(step * 1.2, longest)
        else:
            # Otherwise a step that always grows back to the same length can cycle for ever.
            longest = max(0.9 * longest, 0.2)
            step = max(step * 0.7, min(step, 0.1))
            recent.clear()
    return Propagated(posterior, mismatch < tolerance, next_sites)


def _next_sites(recent: Floats, step: float, tilted: Tilted) -> Sites:
    """Anderson's mixing: the blend of recent damped steps whose gaps most nearly cancel."""
    sites, gaps = recent[:, 0], recent[:, 1] - recent[:, 0]
    damped = sites + step * gaps
    if len(recent) == 1:
        return Sites(*damped[0])
    effects = tilted.effect(gaps[:, 0], gaps[:, 1])
    shares = np.linalg.lstsq((effects[-1] - effects[:-1]).T, effects[-1], rcond=1e-8)[0]
    blend = damped[-1] + np.tensordot(shares, damped[:-1] - damped[-1], 1)
    # A fading precision must not be carried past zero.
    return Sites(*np.where(blend[0] * damped[-1, 0] > 0, blend, damped[-1]))
