import time

from tests.pictures import BLANK, MAN, WOMAN, encoded, scene


def exchange(socket, frame):
    socket.send_bytes(frame)
    return socket.receive_json()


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


def test_each_early_next_gets_a_result(client):
    with client.websocket_connect("/classify/stream?paced=true") as socket:
        for _ in range(3):
            socket.send_text("next")
        for number in range(3):
            socket.send_bytes(WOMAN)
            assert socket.receive_json()["frame"] == number


def test_a_visit_is_counted_while_open_and_reported_once_when_it_ends(client, monkeypatch):
    monkeypatch.setattr("gpface_service.stream.PATIENCE", 0.3)
    with client.websocket_connect("/classify/stream") as socket:
        results = [exchange(socket, WOMAN) for _ in range(6)]
        time.sleep(0.6)
        results += [exchange(socket, BLANK) for _ in range(2)]
    first, *_, seen, gone, later = results
    assert first["visits"] == {"count": 0, "shares": {}}
    assert seen["visits"]["count"] == later["visits"]["count"] == 1
    assert seen["visits"]["shares"]["female"]["estimate"] > 0.5
    assert [len(result["ended"]) for result in results] == [0] * 6 + [1, 0]
    (visit,), (face,) = gone["ended"], seen["faces"]
    assert (visit["visit"], visit["label"]) == (face["track_id"], "female")
    assert (visit["start"], visit["end"]) == (first["time"], seen["time"])
    assert gone["time"] >= seen["time"] + 0.6
