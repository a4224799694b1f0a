"""Classifies the example faces through a running service."""

import os
from pathlib import Path

from gpface.client import DEFAULT_URL, Client

url, key = os.environ.get("GPFACE_URL", DEFAULT_URL), os.environ.get("GPFACE_API_KEY")
with Client(url, api_key=key) as client:
    for photo in sorted(Path(__file__).parent.glob("*.jpg")):
        for face in client.classify(photo).faces:
            print(photo.name, "unsure" if face.uncertain else face.label, f"{face.probability:.3f}")
