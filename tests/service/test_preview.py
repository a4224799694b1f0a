import io

import numpy as np
from PIL import Image

from tests.pictures import WOMAN, encoded, opened, png_claiming


def test_a_preview_is_upright_small_and_without_metadata(client):
    upright = opened(WOMAN).resize((1600, 2000))
    (exif := Image.Exif()).update({0x0112: 6, 0x013B: "a name"})
    sideways = encoded(upright.rotate(90, expand=True), "JPEG", exif=exif)
    answer = client.post("/preview", files={"file": sideways})
    preview = Image.open(io.BytesIO(answer.content))
    assert (preview.format, preview.size, dict(preview.getexif())) == ("JPEG", (1024, 1280), {})
    assert np.abs(np.asarray(preview, float) - upright.resize(preview.size)).mean() < 3
    assert answer.headers["cache-control"] == "no-store"


def test_it_has_the_key_and_limits_of_a_classification(start):
    client = start(api_key="key", max_bytes=1000)
    assert client.post("/preview", content=b"x").status_code == 401
    assert client.get("/limits").status_code == 401
    client.headers["authorization"] = "Bearer key"
    assert client.get("/limits").json() == {"max_bytes": 1000}
    assert client.post("/preview?size=1", content=b"x").status_code == 422
    for data in (b"", b"text", WOMAN[:400], WOMAN[:1001], png_claiming(20_000, 20_000)):
        ours, theirs = (client.post(to, files={"file": data}) for to in ("/preview", "/classify"))
        assert ours.is_client_error and ours.json() == theirs.json()
    queue = client.app.state.engine.queue
    queue.length = 64
    assert client.post("/preview", content=WOMAN[:400]).status_code == 503
