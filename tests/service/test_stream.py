from hypothesis import given
from hypothesis import strategies as st

from gpface.results import Box, Eyes, FaceResult, Pose
from gpface_service.tracking import Tracker
from tests.pictures import BLANK, MAN, WOMAN, encoded, scene

CLASSES = ("male", "female")


def seen(female, x=0):
    return FaceResult(
        box=Box(x=x, y=0, width=100, height=120),
        eyes=Eyes(left=(0, 0), right=(1, 0)),
        label=CLASSES[female > 0.5],
        probability=max(female, 1 - female),
        uncertain=False,
        score=female - 0.5,
        variance=1,
        probabilities={"male": 1 - female, "female": female},
        second_opinion=False,
        age=None,
        pose=Pose(yaw=0, pitch=0, roll=0),
        also={},
    )


def smoothed(probabilities):
    tracker = Tracker()
    return [tracker.update([seen(p)], 0.9, now=0)[0].smoothed for p in probabilities]


def test_faces_keep_their_ids_while_they_move_and_a_bad_frame_ends_nothing(client):
    with client.websocket_connect("/classify/stream") as socket:
        tracks = set()
        for step, (hers, his) in enumerate([(220, 180), (200, 200), (180, 220)]):
            socket.send_bytes(
                encoded(scene((640, 300), (WOMAN, 20 * step, 0, hers), (MAN, 400, 0, his)))
            )
            result = socket.receive_json()
            assert result["frame"] == 2 * step
            tracks |= {(face["track_id"], face["smoothed"]["label"]) for face in result["faces"]}
            socket.send_bytes(b"not a picture") if step else socket.send_text("hello")
            assert socket.receive_json()["error"]["status"] == (415 if step else 400)
    assert tracks == {(1, "female"), (2, "male")}


def test_a_flood_skips_to_the_newest_frame(client):
    with client.websocket_connect("/classify/stream") as socket:
        for _ in range(100):
            socket.send_bytes(WOMAN)
        answered = [socket.receive_json()["frame"]]
        while answered[-1] < 99:
            answered.append(socket.receive_json()["frame"])
    assert answered == sorted(answered) and len(answered) < 100


def test_a_paced_reader_gets_only_the_newest_frame(client):
    with client.websocket_connect("/classify/stream?paced=true") as socket:
        for newest in (9, 19):
            for frame in [BLANK] * 9 + [WOMAN]:
                socket.send_bytes(frame)
            socket.send_text("next")
            result = socket.receive_json()
            assert (result["frame"], len(result["faces"])) == (newest, 1)


def test_the_label_does_not_flicker_but_does_follow_a_real_change():
    assert {verdict.label for verdict in smoothed([0.56, 0.42] * 20)} == {"female"}
    assert smoothed([0.99] * 20 + [0.01])[-1].label == "female"
    assert smoothed([0.99] * 20 + [0.01] * 5)[-1].label == "male"


@given(st.lists(st.floats(0, 1), min_size=1, max_size=50))
def test_smoothing_is_never_surer_than_the_frames(probabilities):
    last = smoothed(probabilities)[-1]
    for_label = [p if last.label == "female" else 1 - p for p in probabilities]
    assert min(for_label) - 1e-9 <= last.probability <= max(for_label) + 1e-9


def test_a_face_that_jumps_or_returns_late_is_someone_new():
    tracker = Tracker()
    visits = [(0, 0), (20, 0.1), (400, 0.2), (400, 60)]
    ids = [tracker.update([seen(0.9, x)], 0.9, now)[0].track_id for x, now in visits]
    assert ids == [1, 1, 2, 3]


def test_each_early_next_gets_a_result(client):
    with client.websocket_connect("/classify/stream?paced=true") as socket:
        for _ in range(3):
            socket.send_text("next")
        for number in range(3):
            socket.send_bytes(WOMAN)
            assert socket.receive_json()["frame"] == number
