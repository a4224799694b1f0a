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
    libraries = ThreadpoolController()
    paths = (library["filepath"] for library in libraries.info())
    return libraries.select(filepath=[p for p in paths if Path(p).parent.name == "numpy.libs"])
