"""The models that a worker has open, kept in step with the store."""

import asyncio
import logging
import threading
from contextlib import suppress

from gpface_store import ModelStore

from gpface.errors import GpfaceError
from gpface.limits import DEFAULT_MODEL
from gpface.model import Model
from gpface.results import ModelSummary
from gpface_service import metrics

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.5


class Registry:
    def __init__(self, store: ModelStore) -> None:
        self._store = store
        self._open: dict[str, Model] = {}
        self._summaries: dict[str, list[ModelSummary]] = {}
        self._last_complaint: dict[str, str] = {}
        self._loading = threading.Lock()
        self._load(DEFAULT_MODEL)

    async def get(self, name: str) -> Model:
        return self._open.get(name) or await asyncio.to_thread(self._load, name)

    def summaries(self) -> list[ModelSummary]:
        """What each name answers with. Names that cannot answer are left out."""
        found: list[ModelSummary] = []
        for name in sorted({*self._store.names(), *self._open}):
            with suppress(GpfaceError):
                if name not in self._summaries:
                    found += self._summarise(name, self._store.active_version(name))
                else:
                    found += self._summaries[name]
        return found

    async def follow_store(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            await asyncio.to_thread(self._refresh)

    def _summarise(self, name: str, version: str) -> list[ModelSummary]:
        """Empty for an appearance model on its own, which answers nothing."""
        manifest = self._store.manifest(name, version)
        if manifest.classifier is None:
            return []
        about = {"classifier": manifest.classifier.kind, "features": manifest.recipe.name}
        return [ModelSummary(name=name, version=version, classes=manifest.classes, **about)]

    def _refresh(self) -> None:
        for name in list(self._open):
            try:
                self._load(name)
                self._last_complaint.pop(name, None)
            except Exception as error:
                if self._last_complaint.get(name) != str(error):
                    self._last_complaint[name] = str(error)
                    logger.error("Still serving %s %s: %s", name, self._open[name].version, error)

    def _load(self, name: str) -> Model:
        """Load, then swap. Requests under way keep the model that they began with."""
        with self._loading:
            old, version = self._open.get(name), self._store.active_version(name)
            if old is None or old.version != version:
                self._open[name] = self._store.load(name, version)
                self._summaries[name] = self._summarise(name, version)
                if old:
                    metrics.MODEL.labels(name, old.version).set(0)
                metrics.MODEL.labels(name, version).set(1)
                logger.info("Serving model %s %s", name, version)
            return self._open[name]
