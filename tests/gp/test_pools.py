import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from gpface_training import EPClassifier


def threads():
    return {library["filepath"]: library["num_threads"] for library in threadpool_info()}


def test_a_fit_rests_numpys_threads_alone_and_gives_them_back(monkeypatch):
    during, learn = {}, EPClassifier._learn
    monkeypatch.setattr(
        EPClassifier, "_learn", lambda *given: during.update(threads()) or learn(*given)
    )
    with threadpool_limits(2):
        before = threads()
        EPClassifier().fit(np.arange(10.0)[:, None], np.arange(10) > 4)
        assert threads() == before
    assert during == {path: 1 if "numpy.libs" in path else n for path, n in before.items()}
