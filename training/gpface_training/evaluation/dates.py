"""Puts a column's dates in order, however they were typed."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

_DAYS = ("%d %m %Y", "%m %d %Y", "%Y %m %d", "%d %m %y", "%m %d %y", "%m %Y", "%Y %m")
_WORDED = ("%d %b %Y", "%d %b %y", "%b %d %Y", "%b %Y", "%b %y")
_TIMES = ("", " %H %M", " %H %M %S", " %I %M %p", " %I %M %S %p")
_FORMS = (*_DAYS, *_WORDED, *(form.replace("%b", "%B") for form in _WORDED))


def moments_of(cells: Collection[str]) -> dict[str, Decimal]:
    """In seconds, by the form that explains most cells; the day comes first if both would do."""
    parts = {
        cell: " ".join(re.findall(r"\d+|[a-su-z][a-z]*", cell.lower()))
        for cell in cells
        if re.search(r"\d{4}|\d\W+\w+\W+\d|[a-zA-Z]-\d\d", cell)
    }

    def read(form: str) -> dict[str, Decimal]:
        moments = {}
        for cell, text in parts.items():
            for time in _TIMES:
                with suppress(ValueError):
                    since = datetime.strptime(text, form + time) - datetime.min
                    moments[cell] = Decimal(since.total_seconds())
        return moments

    return max(map(read, _FORMS), key=len)
