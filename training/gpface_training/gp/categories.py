"""Discrete features: which columns they are, and numbers for those that hold text."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from sklearn.preprocessing import OrdinalEncoder

from gpface.arrays import Array

_UNSEEN = -1


def discrete_columns(
    given: Sequence[int | str], count: int, names: Sequence[str]
) -> tuple[int, ...]:
    """From column numbers, column names, or a flag for each column."""
    listed = [given] if isinstance(given, str) else list(given)
    if len(listed) == count and all(isinstance(one, bool | np.bool_) for one in listed):
        return tuple(np.flatnonzero(listed).tolist())
    columns = set()
    for one in listed:
        if isinstance(one, str) and one in names:
            columns.add(names.index(one))
        elif isinstance(one, Integral) and not isinstance(one, bool) and 0 <= int(one) < count:
            columns.add(int(one))
        else:
            named = f"or one of {', '.join(names)}" if names else "as X has no column names"
            raise ValueError(
                f"discrete_features holds {one!r}; give a column number below {count}, {named}."
            )
    return tuple(sorted(columns))


@dataclass(frozen=True)
class Categories:
    """Text becomes its place in the alphabet. A new category differs from all the known ones."""

    columns: list[int]
    encoder: OrdinalEncoder | None

    @classmethod
    def of(cls, table: Array, discrete: tuple[int, ...]) -> "Categories":
        columns = [at for at in discrete if any(isinstance(cell, str) for cell in table[:, at])]
        encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=_UNSEEN)
        return cls(columns, encoder.fit(table[:, columns].astype(str)) if columns else None)

    def numbered(self, table: Array) -> Array:
        if self.encoder is None:
            return table
        numbered = table.astype(object)
        numbered[:, self.columns] = self.encoder.transform(table[:, self.columns].astype(str))
        return numbered
