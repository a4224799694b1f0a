"""The files of one version: plain arrays and ONNX graphs, each with its hash. No pickles."""

import hashlib
import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from gpface.arrays import Array
from gpface.network import Network
from gpface_store.errors import UnreadableModelError


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnreadableModelError(f"{path} cannot be read: {error.strerror}.") from None


class FileWriter:
    def __init__(self) -> None:
        self.contents: dict[str, bytes] = {}

    def network(self, name: str, network: Network) -> None:
        self.contents[f"{name}.onnx"] = network.graph

    def arrays(self, owner: object, fields: Iterable[str], prefix: str = "") -> None:
        for field in fields:
            np.save(buffer := io.BytesIO(), getattr(owner, field), allow_pickle=False)
            self.contents[f"{prefix}{field}.npy"] = buffer.getvalue()


class FileReader:
    def __init__(self, folder: Path, hashes: dict[str, str]) -> None:
        self._folder, self._hashes = folder, hashes

    def network(self, name: str) -> Network:
        return Network(self._verified(f"{name}.onnx"))

    def arrays(self, fields: Iterable[str], prefix: str = "") -> dict[str, Array]:
        return {
            field: np.load(io.BytesIO(self._verified(f"{prefix}{field}.npy")), allow_pickle=False)
            for field in fields
        }

    def _verified(self, name: str) -> bytes:
        content = read(self._folder / name)
        if sha256(content) != self._hashes.get(name):
            raise UnreadableModelError(f"{self._folder / name} is damaged or cut short.")
        return content
