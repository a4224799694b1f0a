"""The processes that decode: what their failures cost, and how they start and end."""

import json
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psutil
import pytest
from joblib import Parallel, delayed
from PIL import Image

from gpface.decoding import Allowance, EncodedPicture, children
from gpface.errors import DamagedPictureError, DecoderUnavailableError, TooCostlyError
from tests.pictures import encoded
from tests.running import background, decoders_of, gpface, has_ended, wait_until
from tests.uploads import FACE

BMP = encoded(FACE, "BMP")
CRASH, SPIN, SLEEP, GROW = (b"GIF89a" + fault for fault in (b"crash", b"spin", b"sleep", b"grow"))
# The real child, with a GIF decoder that fails as the file tells it to.
FAULTY = """
import ctypes, time
from gpface.decoding import child, readers

def read(data):
    kept = []
    while True:
        if data.endswith(b"crash"): ctypes.string_at(0)
        if data.endswith(b"sleep"): time.sleep(1)
        if data.endswith(b"grow") and len(kept) < 300: kept.append(b"1" * 2**20)

readers.READERS["GIF"] = read
child.main()
"""


def width_of(data, **options):
    return EncodedPicture(data, **options).decode().width


@pytest.fixture
def no_children():
    children._idle.clear()
    yield
    children._idle.clear()


@pytest.fixture
def faulty(no_children, monkeypatch):
    monkeypatch.setattr(
        children, "_COMMAND", [sys.executable, "-c", FAULTY, "gpface.decoding.child"]
    )


@pytest.mark.parametrize(
    ("data", "allowance", "error"),
    [
        (CRASH, Allowance(), DamagedPictureError),
        (SPIN, Allowance(child_seconds=0.2), TooCostlyError),
        (SLEEP, Allowance(child_seconds=0.2), TooCostlyError),
        (GROW, Allowance(child_memory=100 * 2**20, child_seconds=1000), TooCostlyError),
    ],
    ids=["crash", "spin", "sleep", "grow"],
)
def test_a_failing_decoder_costs_only_its_picture(faulty, data, allowance, error):
    with pytest.raises(error):
        width_of(data, allowance=allowance)
    assert decoders_of() == []
    assert width_of(BMP) == FACE.width


def test_the_rest_of_a_folder_goes_on_after_a_crash(faulty, tmp_path):
    for name, data in {"a": BMP, "b": CRASH, "c": BMP}.items():
        (tmp_path / name).write_bytes(data)
    lines = map(json.loads, gpface("classify", tmp_path, "--json").stdout.splitlines())
    assert ["faces" in line for line in lines] == [True, False, True]


def test_abandoning_a_picture_ends_its_child(faulty):
    abandoned, endless = Event(), Allowance(child_seconds=1000)
    with ThreadPoolExecutor(1) as pool:
        decoding = pool.submit(width_of, SLEEP, allowance=endless, abandoned=abandoned)
        wait_until(decoders_of)
        abandoned.set()
        assert isinstance(decoding.exception(30), TooCostlyError)
    assert decoders_of() == []


def test_a_child_is_reused_and_its_death_between_pictures_costs_nothing(no_children):
    assert width_of(BMP) == width_of(BMP) == FACE.width
    (child,) = decoders_of()
    child.kill()
    assert width_of(BMP) == FACE.width


def test_small_ordinary_pictures_need_no_child(no_children):
    for data in (encoded(FACE), encoded(FACE, "JPEG"), encoded(FACE, "JPEG", progressive=True)):
        assert width_of(data) == FACE.width
    assert width_of(encoded(Image.new("L", (4032, 3024)))) == 4032
    assert decoders_of() == []
    assert width_of(encoded(Image.new("L", (4000, 4000)))) == 4000
    assert len(decoders_of()) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads another process's limits")
def test_a_child_can_write_no_file_and_is_not_told_the_key(no_children, monkeypatch):
    monkeypatch.setenv("GPFACE_API_KEY", "secret")
    width_of(BMP)
    (child,) = decoders_of()
    assert child.rlimit(psutil.RLIMIT_CORE) == child.rlimit(psutil.RLIMIT_FSIZE) == (0, 0)
    assert "GPFACE_API_KEY" not in child.environ()


def test_a_child_that_cannot_start_is_not_the_pictures_fault(no_children, monkeypatch):
    monkeypatch.setattr(children, "_COMMAND", [sys.executable, "-c", ""])
    with pytest.raises(DecoderUnavailableError):
        width_of(BMP)


def test_an_unguarded_script_runs_once_and_its_busy_child_dies_with_it(tmp_path):
    (tmp_path / "a.bmp").write_bytes(BMP)
    (tmp_path / "script.py").write_text(
        "from gpface.decoding import EncodedPicture, children\n"
        "print(EncodedPicture(open('a.bmp', 'rb').read()).decode().width, flush=True)\n"
        "children._idle.clear()\n"
        f"children._COMMAND[1:] = ['-c', {FAULTY!r}, 'gpface.decoding.child']\n"
        "print('next', flush=True)\n"
        f"EncodedPicture({SPIN!r}).decode()\n"
    )
    with background([sys.executable, "script.py"], cwd=tmp_path, stdout=subprocess.PIPE) as script:
        assert [script.stdout.readline() for _ in range(2)] == [b"320\n", b"next\n"]
        (child,) = wait_until(lambda: decoders_of(script.pid))
        wait_until(lambda: child.cpu_times().user > 0.7)
        script.kill()
        wait_until(lambda: has_ended(child), seconds=20)


def test_workers_of_joblib_can_decode():
    assert Parallel(2)(delayed(width_of)(BMP) for _ in range(4)) == [FACE.width] * 4


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_daemons_get_children_of_their_own(no_children):
    width_of(BMP)
    ours = decoders_of()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(width_of, [BMP] * 8) == [FACE.width] * 8
    assert (width_of(BMP), decoders_of()) == (FACE.width, ours)
