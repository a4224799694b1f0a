"""Sends frames over the WebSocket. A real program would take them from a camera."""

import os
from pathlib import Path

from websockets.sync.client import connect

from gpface.client import DEFAULT_URL
from gpface.results import FrameResult

url = os.environ.get("GPFACE_URL", DEFAULT_URL).replace("http", "ws", 1)
key = os.environ.get("GPFACE_API_KEY")
frame = (Path(__file__).parent / "average-woman.jpg").read_bytes()

headers = {"Authorization": f"Bearer {key}"} if key else None
with connect(f"{url}/classify/stream", additional_headers=headers) as socket:
    for _ in range(5):
        socket.send(frame)
        result = FrameResult.model_validate_json(socket.recv())
        for face in result.faces:
            print(face.track_id, face.smoothed.label, f"{face.smoothed.probability:.3f}")
        for visit in result.ended:
            print(f"Visit {visit.visit} is over: {visit.label}, {visit.end - visit.start:.1f} s")

print("Visits so far:", result.visits.count)
for name, share in result.visits.shares.items():
    print(name, share)
