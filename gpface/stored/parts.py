"""A part of a model is a frozen dataclass, and is stored as all of its fields.

Arrays and networks become files, named by their place in the model; the rest is JSON. So nothing
that a part's answers depend on can be left out, and to rename a field is to change the format.
"""

import io
import json
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_args, get_origin, get_type_hints
from weakref import WeakValueDictionary

import numpy as np

from gpface.arrays import Array
from gpface.network import Network
from gpface_store.version import sha256

Part = TypeVar("Part")

# Equal parts of different models are one object: they take memory once, and `is` finds them.
_open_parts: WeakValueDictionary[tuple[type, str], Any] = WeakValueDictionary()


def write_part(value: Any, place: str, files: dict[str, bytes]) -> Any:
    """Gives the JSON, and adds to `files`."""
    if isinstance(value, Network):
        files[name := f"{place}.onnx"] = value.graph
        return name
    if isinstance(value, np.ndarray):
        files[name := f"{place}.npy"] = array_file(value)
        return name
    if isinstance(value, tuple):
        return [write_part(item, f"{place}.{at}", files) for at, item in enumerate(value)]
    if is_dataclass(value):
        kind = {"kind": value.kind} if hasattr(value, "kind") else {}
        names = [field.name for field in fields(value)]
        return kind | {n: write_part(getattr(value, n), f"{place}.{n}", files) for n in names}
    return value.item() if isinstance(value, np.generic) else value


def array_file(array: Array) -> bytes:
    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return buffer.getvalue()


class PartReader:
    def __init__(self, files: dict[str, bytes], hashes: dict[str, str]) -> None:
        """`hashes` are those that are known already."""
        self._files = files
        self._hashes = {name: hashes.get(name) or sha256(files[name]) for name in files}

    def read(self, kind: type[Part], stored: Any) -> Part:
        key = kind, json.dumps(self._by_content(stored), sort_keys=True)
        if (part := _open_parts.get(key)) is None:
            part = _open_parts[key] = self._build(kind, stored)
        return part

    def _build(self, kind: Any, stored: Any) -> Any:
        if kind is Network:
            return Network(self._files[stored])
        hints = get_type_hints(kind)
        return kind(**{f.name: self._field(hints[f.name], stored[f.name]) for f in fields(kind)})

    def _field(self, hint: Any, stored: Any) -> Any:
        if hint in (bool, int, float, str):
            return hint(stored)
        if get_origin(hint) is tuple:
            return tuple(self._field(get_args(hint)[0], item) for item in stored)
        if isinstance(hint, type) and (hint is Network or is_dataclass(hint)):
            return self.read(hint, stored)
        return np.load(io.BytesIO(self._files[stored]), allow_pickle=False)

    def _by_content(self, stored: Any) -> Any:
        if isinstance(stored, dict):
            return {name: self._by_content(item) for name, item in stored.items()}
        if isinstance(stored, list):
            return [self._by_content(item) for item in stored]
        return self._hashes.get(stored, stored)
