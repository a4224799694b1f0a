"""The list of models that callers see."""

from contextlib import suppress
from functools import lru_cache

from gpface.errors import GpfaceError
from gpface.results import ModelSummary
from gpface.stored import open_model
from gpface_service.registry import Registry
from gpface_store import ModelStore
from gpface_store.errors import UnknownModelError

_UNKNOWN = "unknown"


class Catalogue:
    def __init__(self, store: ModelStore, registry: Registry) -> None:
        self._store, self._registry = store, registry
        self._is_damaged = lru_cache(256)(self._fails_to_open)

    def summaries(self) -> list[ModelSummary]:
        """What each name answers with, for the names that have an active version."""
        found: list[ModelSummary] = []
        for name in self._store.names():
            with suppress(UnknownModelError, FileNotFoundError):
                found += self._summarise(name, self._is_damaged(name, self._file_states(name)))
        return found

    def _summarise(self, name: str, damaged: bool) -> list[ModelSummary]:
        """Empty for an appearance model on its own, which answers nothing."""
        summary = ModelSummary(
            name=name,
            version=_UNKNOWN,
            classifier=_UNKNOWN,
            classes=(),
            features=_UNKNOWN,
            damaged=damaged,
        )
        with suppress(GpfaceError):
            summary.version = self._registry.served_version(name) or self._store.active_version(
                name
            )
            manifest = self._store.manifest(name, summary.version)
            if manifest["classifier"] is None:
                return []
            summary.classifier = manifest["classifier"]["kind"]
            summary.classes = tuple(manifest["classes"])
            summary.features = manifest["recipe"]["name"]
        return [summary]

    def _file_states(self, name: str) -> frozenset[object]:
        """Opening a model is slow, so it is tried again only when these change."""
        states = {path: path.lstat() for path in (self._store.root / name).rglob("*")}
        return frozenset((path, state.st_size, state.st_ctime_ns) for path, state in states.items())

    def _fails_to_open(self, name: str, _file_states: frozenset[object]) -> bool:
        try:
            open_model(self._store.load(name))
        except UnknownModelError:
            raise
        except GpfaceError:
            return True
        return False
