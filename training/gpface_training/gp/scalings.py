"""Length scales to start from, for columns in any units and with wild cells."""

import numpy as np

from gpface.arrays import Array, Floats

# A cell is wild beyond this many typical deviations: 13 sigma, for a normal column.
_WILD = 20
# Squares of larger multiples would swamp the other columns in double precision.
_FARTHEST = 1e5
# Scalings whose ratios between columns all agree within this factor would learn the same.
_ALIKE = 2.5


def tamed(x: Floats, discrete: tuple[int, ...]) -> Floats:
    """A cell such as 1e12 comes nearer, though it stays out of reach of every ordinary row."""
    centre, large = _centre_and_deviation(x, 0.98)
    reach = _FARTHEST * large
    reach[list(discrete)] = np.inf
    return x.clip(centre - reach, centre + reach)


def starting_scales(x: Floats, discrete: tuple[int, ...], *, ard: bool) -> list[Floats]:
    """The paper's l = 1 / (2 d), carried over to features whose variance is not 1.

    First for the columns as they are (not with `ard`), then for each in units of its own deviation:
    without its wild cells, and with them, since they may be a small group of ordinary rows.
    """
    centre, typical = _centre_and_deviation(x, 0.5)
    robust, plain = x.var(0, where=np.abs(x - centre) <= _WILD * typical), x.var(0)
    robust = np.maximum(robust, np.square(np.ptp(x, axis=0) / (10 * _FARTHEST)))
    robust[list(discrete)] = plain[list(discrete)] = 1
    varying = np.ptp(x, axis=0) > 0
    variances = [robust, plain] if ard else [robust.mean(keepdims=True), robust, plain]
    scalings: list[Floats] = []
    for variance in variances:
        # A constant column has no unit, and a tiny guess would make any other value wild.
        usable = (variance > 1e-100) & (varying if len(variance) > 1 else varying.any())
        scales = 1 / (2 * x.shape[1] * np.where(usable, variance, robust.max() or 1))
        if not any(_alike(scales, other, varying) for other in scalings):
            scalings.append(scales)
    return scalings


def _alike(first: Floats, second: Floats, columns: Array) -> bool:
    ratios = np.broadcast_to(np.sqrt(first / second), len(columns))[columns]
    return not len(ratios) or bool(ratios.max() < _ALIKE * ratios.min())


def _centre_and_deviation(x: Floats, share: float) -> tuple[Floats, Floats]:
    """The median, and the distance from it that holds this share of the cells that differ."""
    centre = np.quantile(x, 0.5, axis=0, method="lower")
    deviations = np.sort(np.abs(x - centre), axis=0)
    differing = np.maximum(np.count_nonzero(deviations, axis=0), 1)
    places = len(x) - differing + (share * (differing - 1)).astype(int)
    return centre, deviations[places, np.arange(x.shape[1])]
