"""A chart's scale, with few enough ticks for a phone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_MOST_STEPS, _MOST_NAMES = 5, 4


@dataclass(frozen=True)
class Axis:
    title: str
    # The values at the left or the bottom, and at the other end.
    start: float
    end: float
    ticks: dict[float, str]
    logarithmic: bool = False

    def place(self, value: float) -> float:
        """In per cent of the way along."""
        scale = math.log if self.logarithmic else float
        return 100 * (scale(value) - scale(self.start)) / (scale(self.end) - scale(self.start))

    @classmethod
    def of_numbers(cls, title: str, highest: float, lowest: float = 0) -> "Axis":
        values = _round_values(lowest, highest if highest > lowest else lowest + 1)
        return cls(title, values[0], values[-1], {value: f"{value:,g}" for value in values})

    @classmethod
    def of_counts(cls, title: str, highest: float) -> "Axis":
        """From zero, in whole numbers."""
        values = _round_values(0, max(highest, 1), finest=1)
        return cls(title, 0, values[-1], {value: f"{value:,.0f}" for value in values})

    @classmethod
    def of_shares(cls, title: str, highest: float = 1, lowest: float = 0) -> "Axis":
        """Shares from 0 to 1, shown in per cent."""
        values = _round_values(lowest, max(highest, lowest + 0.01), finest=0.01)
        return cls(title, values[0], values[-1], {value: f"{value:.0%}" for value in values})

    @classmethod
    def of_powers(cls, title: str, start: float, end: float) -> "Axis":
        """Logarithmic, in either direction."""
        low, high = sorted((start, end))
        powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
        return cls(title, start, end, {10.0**power: f"{10.0**power:,g}" for power in powers}, True)

    @classmethod
    def of_names(cls, title: str, names: Sequence[str]) -> "Axis":
        """Places 0, 1, 2 and so on. A few of them are named, so keep names to ten letters."""
        shown = range(0, len(names), math.ceil(len(names) / _MOST_NAMES) or 1)
        return cls(title, -0.5, max(len(names), 1) - 0.5, {at: names[at] for at in shown})


def _round_values(low: float, high: float, finest: float = 0) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten, from at most `low` to at least `high`."""
    least = max((high - low) / _MOST_STEPS, finest)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor > least * (1 - 1e-9))
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [step * count for count in range(first, last + 1)]
