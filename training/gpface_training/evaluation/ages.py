"""Ages as tables give them, in years or in bands, and how far the apparent ages are from them."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gpface.text import folded
from gpface_training.evaluation.measures import Rate

_OLDEST = 125
_YEARS = r"(\d{1,3}(?:[.,]\d{1,2}|\.\d+)?)"
_UNIT = re.compile(r" ?(years?( old)?|yrs?|yo|y)\b\.?")
_EXACT = re.compile(rf"~? ?{_YEARS}")
_BAND = re.compile(rf"[(\[]?{_YEARS}(?: ?(?:[-\u2010-\u2015\u2212~]|to) ?|, ){_YEARS}[)\]]?")
_DECADE = re.compile(r"([1-9]0)'?s")
_FROM = re.compile(
    rf"{_YEARS} ?(?:\+|plus|(?:and|or) (?:over|older|above|more|up))"
    rf"|(?:>=?|≥|over|above|(?:more|older) than) ?{_YEARS}"
)
_UP_TO = re.compile(rf"(?:<=?|≤|under|below|up to|(?:less|younger) than) ?{_YEARS}")


@dataclass(frozen=True)
class ApparentAge:
    """With its 80% interval, in whole years as the service gives them."""

    years: int
    low: int
    high: int


@dataclass(frozen=True)
class Span:
    """The ages that a cell allows."""

    youngest: float
    oldest: float

    def stand_in(self, apparent: float) -> float:
        """A band's middle. "70+" has none, so there it is the age nearest to the apparent one."""
        if math.isinf(self.oldest):
            return max(self.youngest, apparent)
        return (self.youngest + self.oldest) / 2


@dataclass(frozen=True)
class AgeError:
    """In years. A positive `bias` means that faces appear older than they are."""

    mean_absolute_error: float
    bias: float
    inside_interval: Rate

    @classmethod
    def of(cls, pairs: Sequence[tuple[ApparentAge, float]]) -> "AgeError":
        errors = np.array([age.years - truth for age, truth in pairs])
        inside = [age.low <= truth <= age.high for age, truth in pairs]
        return cls(float(np.abs(errors).mean()), float(errors.mean()), Rate.of(inside))


def is_age_column(name: str) -> bool:
    return bool(re.fullmatch(r"age([ _(-]*(years?|group|band|range)\)?)?", folded(name)))


def age_column(names: Iterable[str]) -> str | None:
    """The shortest, so that `age` wins over `age group`."""
    return min(filter(is_age_column, names), key=len, default=None)


def read_age(cell: str) -> Span | None:
    """None for what is no age, such as -1, 999, or the date that a spreadsheet made of 3-9."""
    text = _UNIT.sub("", folded(cell))
    if found := _EXACT.fullmatch(text) or _BAND.fullmatch(text):
        youngest, oldest = _numbers(found)[0], _numbers(found)[-1]
    elif found := _DECADE.fullmatch(text):
        youngest, oldest = _numbers(found)[0], _numbers(found)[0] + 9
    elif found := _UP_TO.fullmatch(text):
        youngest, oldest = 0, _numbers(found)[0]
    elif (found := _FROM.fullmatch(text)) and _numbers(found)[0] <= _OLDEST:
        return Span(_numbers(found)[0], math.inf)
    else:
        return None
    return Span(youngest, oldest) if youngest <= oldest <= _OLDEST else None


def _numbers(found: re.Match[str]) -> list[float]:
    return [float(number.replace(",", ".")) for number in found.groups() if number]
