"""A real Dask scheduler and two worker processes, on loopback."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from subprocess import DEVNULL

import pytest
from numpy.testing import assert_allclose

from gpface.stored import load_model
from gpface_training import EPClassifier
from gpface_training.machine import computing_on
from tests.gp.problems import blobs
from tests.pictures import write_set
from tests.running import background, free_port, gpface, wait_until

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    port = free_port()
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, *local, "--nthreads", 1, "--no-nanny"]
    with ExitStack() as stack:
        _, *workers = (
            stack.enter_context(background(command, cwd=tmp_path, stderr=DEVNULL))
            for command in ([*dask, "scheduler", "--port", port, *local], worker, worker)
        )
        client = stack.enter_context(distributed.Client(address, timeout=90, set_as_default=False))
        client.wait_for_workers(2, timeout=90)
        yield address, client, workers


def tasks_done(client):
    return client.run(
        lambda dask_worker: dask_worker.state.executed_count, on_error="ignore"
    ).values()


def killing_a_worker_midway(cluster, work):
    _, client, workers = cluster
    before = sum(tasks_done(client))
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        wait_until(lambda: running.done() or sum(tasks_done(client)) > before)
        assert not running.done(), running.exception()
        workers[0].kill()
        return running.result(180)


def test_training_gives_the_local_model_even_if_a_worker_dies(cluster, store, tmp_path):
    photos = write_set(tmp_path / "photos", 80)
    killing_a_worker_midway(
        cluster, lambda: gpface("train", photos, "--name", "far", "--scheduler", cluster[0])
    )
    gpface("cache", "clear")
    gpface("train", photos, "--name", "near")
    far, near = (load_model(name).classifier.process for name in ("far", "near"))
    assert_allclose(far.support, near.support)
    assert_allclose(far.alpha, near.alpha, rtol=1e-6)


def test_fitc_gives_the_local_model_even_if_a_worker_dies(cluster):
    x, y = blobs(7000)

    def fit(scheduler):
        with computing_on(scheduler):
            return EPClassifier(max_exact=100, n_inducing=40).fit(x, y).predict_latent(x[:50])

    assert_allclose(killing_a_worker_midway(cluster, lambda: fit(cluster[0])), fit(None), atol=1e-7)


def test_compares_folds_run_on_the_cluster(cluster, store, photos, monkeypatch):
    monkeypatch.setattr("gpface_training.compare.experiment.FOLDS", 2)
    assert "GPC-EP" in gpface("compare", photos, "--scheduler", cluster[0]).stdout
    assert sum(tasks_done(cluster[1])) >= 3 * 2
