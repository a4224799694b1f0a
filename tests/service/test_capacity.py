import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from gpface_service.capacity import ByteBudget
from gpface_service.errors import RequestError

from tests.pictures import WOMAN
from tests.running import wait_until


def test_a_full_queue_refuses_while_probes_still_answer(start, monkeypatch):
    client = start(queue_size=3, threads=1)
    engine, released = client.app.state.engine, threading.Event()
    classify = engine.pipeline.classify
    monkeypatch.setattr(
        engine.pipeline,
        "classify",
        lambda *given, **named: released.wait() and classify(*given, **named),
    )
    with ThreadPoolExecutor(3) as pool:
        waiting = [pool.submit(client.post, "/classify", content=WOMAN) for _ in range(3)]
        try:
            wait_until(lambda: engine.queue.length == 3)
            refused = client.post("/classify", content=WOMAN)
            probes = [client.get(path).status_code for path in ("/healthz", "/readyz", "/metrics")]
        finally:
            released.set()
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert probes == [future.result().status_code for future in waiting] == [200] * 3
    assert client.post("/classify", content=WOMAN).is_success


def test_bytes_beyond_the_budget_are_refused_until_others_are_done():
    budget = ByteBudget(100)
    with budget.account() as first, budget.account() as second:
        first(80)
        with pytest.raises(RequestError, match="busy"):
            second(30)
    with budget.account() as alone:
        alone(150)
