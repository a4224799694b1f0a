import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from gpface.decoding import FULL
from gpface.decoding import encoded as encoded_module
from gpface_service.capacity import ByteBudget
from gpface_service.errors import RequestError
from gpface_service.lanes import Lanes
from tests.pictures import WOMAN, encoded
from tests.running import wait_until
from tests.uploads import FACE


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


def test_large_uploads_leave_room_for_a_small_one():
    budget = ByteBudget(160 * 2**20)
    with budget.account() as first, budget.account() as second, budget.account() as small:
        first(149 * 2**20)
        with pytest.raises(RequestError, match="busy"):
            second(2 * 2**20)
        small(2**20)


def test_small_pictures_pass_a_queue_of_costly_ones(start, monkeypatch):
    client, released = start(threads=1, queue_size=16), threading.Event()
    decode_in_child = encoded_module.decode_in_child

    def held_if_costly(data, most, allowance, abandoned):
        assert allowance != FULL or released.wait()
        return decode_in_child(data, most, allowance, abandoned)

    monkeypatch.setattr(encoded_module, "decode_in_child", held_if_costly)
    large = encoded(Image.new("L", (4000, 4000)))
    with ThreadPoolExecutor(16) as pool:
        costly = [pool.submit(client.post, "/classify", content=large) for _ in range(16)]
        try:
            wait_until(lambda: sum(future.done() for future in costly) == 2)
            for small in (WOMAN, encoded(FACE, "WEBP"), encoded(FACE.resize((2400, 3000)), "JPEG")):
                assert client.post("/classify", content=small).json()["faces"]
        finally:
            released.set()
    assert sorted(future.result().status_code for future in costly) == [200] * 14 + [503] * 2


def test_a_job_is_told_when_nobody_waits_for_it():
    lanes, begun, told = Lanes(threads=1, places=1), threading.Event(), []

    def job(_, abandoned):
        begun.set()
        told.append(abandoned.wait(30))

    async def leave():
        waiting = asyncio.create_task(lanes.run(job))
        await asyncio.to_thread(begun.wait)
        waiting.cancel()

    asyncio.run(leave())
    lanes.close()
    assert told == [True]
