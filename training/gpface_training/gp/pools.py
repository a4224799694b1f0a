"""NumPy's and SciPy's wheels each bring a BLAS, whose idle threads spin and slow the other's."""

from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

from threadpoolctl import ThreadpoolController


def only_scipys_pool() -> AbstractContextManager[object]:
    """SciPy does the factorisations, which are what gains from more cores."""
    limiter: AbstractContextManager[object] = _numpys_blas().limit(limits=1)
    return limiter


@cache
def _numpys_blas() -> ThreadpoolController:
    paths = [library["filepath"] for library in ThreadpoolController().info()]
    theirs = [path for path in paths if Path(path).parent.name == "numpy.libs"]
    return ThreadpoolController().select(filepath=theirs)
