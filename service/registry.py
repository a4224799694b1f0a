"""The models that a worker has open, kept in step with the store."""

import asyncio
import logging
import threading
from contextlib import suppress

from gpface.errors import GpfaceError
from gpface.limits import DEFAULT_MODEL
from gpface.model import Model
from gpface.results import ModelSummary
from model_store import ModelStore
from service import metrics

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.5


class Registry:
    def __init__(self, store: ModelStore) -> None:
        self._store = store
        self._open: dict[str, Model] = {}
        self._last_complaint: dict[str, str] = {}
        self._loading = threading.Lock()
        self._load(DEFAULT_MODEL)

    async def get(self, name: str) -> Model:
        return self._open.get(name) or await asyncio.to_thread(self._load, name)

    def summaries(self) -> list[ModelSummary]:
        """What each name answers with. Names that cannot answer are left out."""
        found = []
        for name in sorted({*self._store.names(), *self._open}):
            with suppress(GpfaceError):
                if model := self._open.get(name):
                    version, classes, features = model.version, model.classes, model.recipe.name
                else:
                    version = self._store.active_version(name)
                    manifest = self._store.manifest(name, version)
                    classes, features = manifest.classes, manifest.recipe.name
                found.append(
                    ModelSummary(name=name, version=version, classes=classes, features=features)
                )
        return found

    async def follow_store(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            await asyncio.to_thread(self._refresh)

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
                if old:
                    metrics.MODEL.labels(name, old.version).set(0)
                metrics.MODEL.labels(name, version).set(1)
                logger.info("Serving model %s %s", name, version)
            return self._open[name]
