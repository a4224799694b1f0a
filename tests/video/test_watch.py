import csv
import os
import signal
import struct
import subprocess
import sys
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from pathlib import Path
from threading import Thread

import cv2
import numpy as np
import pytest

from gpface.errors import GpfaceError
from gpface.video.source import VideoSource
from gpface_training.audience.study import Study
from tests.pictures import WOMAN
from tests.running import free_port, gpface
from tests.video.films import EMPTY, HER, HIM, shots, write

STORY = shots(5, (HER, 2), (HIM, 3), (EMPTY, 5), (HER, 1))


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(name):
    return list(csv.DictReader(Path("out", name).read_text("utf-8-sig").splitlines()))


def column(name, header):
    return [row[header] for row in rows(name)]


@contextmanager
def webcam(frames):
    """Motion JPEG over HTTP, as a network camera sends it. It hangs up after the last frame."""

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for data in (cv2.imencode(".jpg", one)[1].tobytes() for one in frames):
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(data)}\r\n\r\n"
                self.wfile.write(head.encode() + data + b"\r\n")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"127.0.0.1:{server.server_port}/cam"
        finally:
            server.shutdown()


def test_a_video_becomes_visits_counts_and_a_report_without_a_picture():

    name = Path(write("film.mp4", STORY)).rename("<b>kiosk: 100%d ü.mp4")
    result = gpface("watch", name, "--out", "out", "--interval", 4)
    assert result.exit_code == 0 and "Shares among 3 visits" in result.stdout
    spans = [(row["label"], float(row["start"]), float(row["end"])) for row in rows("visits.csv")]
    assert spans == [("female", 0, 1.8), ("male", 2, 4.8), ("female", 10, 10.8)]
    assert column("visits.csv", "facing_seconds") == ["1.8", "2.8", "0.8"]
    counts = [
        [float(row[header]) for header in ("start", "end", "visits", "arrivals", "present")]
        for row in rows("counts.csv")
    ]
    assert counts == [[0, 4, 1, 2, 0.95], [4, 8, 1, 0, 0.2], [8, 11, 1, 1, 0.267]]
    assert {one.name for one in Path("out").iterdir()} == {
        "counts.csv",
        "report.html",
        "visits.csv",
    }
    page = Path("out/report.html").read_text("utf-8")
    assert "&lt;b&gt;kiosk" in page and "Audience over time" in page and "<img" not in page


def test_a_plain_install_is_enough():
    hide = "import sys; sys.modules.update(matplotlib=None, scipy=None, sklearn=None); "
    program = hide + "from gpface_cli.main import main; main()"
    film = write("film.mp4", shots(5, (HER, 1)))
    done = subprocess.run(
        [sys.executable, "-c", program, "watch", film, "--out", "out"], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"1 of 1 seconds of video\n")


def test_fewer_frames_keep_the_videos_own_clock():
    with VideoSource(write("film.mp4", shots(30, (EMPTY, 2)), 30), 2) as source:
        assert [one.time for one in source.frames] == pytest.approx([0, 0.5, 1, 1.5])


def test_a_phones_rotation_is_honoured():
    path = Path(write("phone.mp4", [cv2.rotate(HER, cv2.ROTATE_90_COUNTERCLOCKWISE)] * 3))
    level, turned = (
        struct.pack(">9i", a, b, 0, -b, a, 0, 0, 0, 2**30) for a, b in [(2**16, 0), (0, 2**16)]
    )
    movie, name, track = path.read_bytes().partition(b"tkhd")
    path.write_bytes(movie + name + track.replace(level, turned, 1))
    with VideoSource(str(path)) as source:
        assert np.mean(cv2.absdiff(next(source.frames).pixels, HER)) < 5


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_rows_are_written_as_they_are_known_and_a_stop_loses_nothing(monkeypatch, stop):
    see, written = Study.see, []

    def see_and_stop(study, frame):
        see(study, frame)
        if frame.number == 53:
            written.extend(len(rows(name)) for name in ("visits.csv", "counts.csv"))
            signal.raise_signal(stop)

    monkeypatch.setattr(Study, "see", see_and_stop)
    result = gpface("watch", write("film.mp4", STORY), "--out", "out", "--interval", 4)
    assert (result.exit_code, written) == (130, [2, 1])
    assert column("visits.csv", "end") == ["1.8", "4.8", "10.6"]
    assert column("counts.csv", "end")[-1] == "10.8" and Path("out/report.html").exists()


def test_a_lost_camera_loses_nothing_and_its_password_is_shown_nowhere():
    with webcam(shots(5, (HER, 2), (HIM, 2))) as address:
        result = gpface("watch", f"http://me:hunter2@{address}?token=hunter2", "--out", "out")
    assert result.exit_code == 1 and "stopped sending frames" in result.stderr
    assert column("visits.csv", "label") == ["female", "male"] and all(
        column("counts.csv", "clock")
    )
    assert "hunter2" not in result.output + Path("out/report.html").read_text("utf-8")


def test_motion_jpeg_has_no_clock_and_is_timed_on_arrival(monkeypatch):
    ticks = count()
    monkeypatch.setattr("gpface.video.source.monotonic", lambda: next(ticks))
    with webcam([EMPTY] * 4) as address, VideoSource(f"http://{address}") as source:
        assert min(np.diff([one.time for one in source.frames])) >= 1


def test_a_file_that_is_cut_short_gives_its_part_and_says_so():
    path = Path(write("film.avi", STORY, codec="MJPG"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    result = gpface("watch", path, "--out", "out")
    assert result.exit_code == 1 and "cut short" in result.stderr
    assert column("visits.csv", "label") == ["female", "male"]


def test_a_video_of_nobody_says_so():
    result = gpface("watch", write("film.mp4", [EMPTY] * 5), "--out", "out")
    assert "no visit" in result.stdout and column("counts.csv", "visits") == ["0"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("missing.mp4", "no such file"),
        (".", "is a folder"),
        ("photo.jpg", "gpface classify"),
        ("empty.mp4", "not a video"),
        ("notes.txt", "not a video"),
        ("97", "Camera 97 gives no video"),
        ("http://127.0.0.1:{port}/", "sends no video"),
    ],
)
def test_what_is_no_video_is_refused_and_leaves_no_files(source, words):
    for name, content in [("photo.jpg", WOMAN), ("empty.mp4", b""), ("notes.txt", b"ab\n" * 9999)]:
        Path(name).write_bytes(content)
    with pytest.raises(GpfaceError, match=words):
        gpface("watch", source.format(port=free_port()), "--out", "out")
    assert not Path("out").exists()


def test_earlier_results_are_never_replaced():
    Path("out").mkdir()
    Path("out/visits.csv").write_text("precious")
    with pytest.raises(GpfaceError, match="already holds visits"):
        gpface("watch", write("film.mp4", [HER] * 3), "--out", "out")
    assert Path("out/visits.csv").read_text() == "precious"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' names are always text")
def test_a_name_that_is_no_text_opens():
    name = Path(write("film.mp4", [HER] * 5)).rename(os.fsdecode(b"caf\xe9.mp4"))
    assert gpface("watch", name, "--out", "out").exit_code == 0
