"""The models that a worker has open, kept in step with the store."""

import asyncio
import logging
import threading

from gpface.model import FeatureModel
from gpface.stored import open_model
from gpface_service import metrics
from gpface_store import ModelStore
from gpface_store.errors import UnknownModelError

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.5


class Registry:
    def __init__(self, store: ModelStore) -> None:
        self._store = store
        self._open: dict[str, FeatureModel] = {}
        self._last_complaint: dict[str, str] = {}
        self._loading = threading.Lock()

    async def get(self, name: str) -> FeatureModel:
        return self._open.get(name) or await asyncio.to_thread(self.load, name)

    async def follow_store(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            await asyncio.to_thread(self._refresh)

    def served_version(self, name: str) -> str | None:
        return model.version if (model := self._open.get(name)) else None

    def _refresh(self) -> None:
        for name, model in list(self._open.items()):
            try:
                self.load(name)
                self._last_complaint.pop(name, None)
            except Exception as error:
                is_deleted = model.version not in self._store.versions(name)
                if is_deleted or isinstance(error, UnknownModelError):
                    del self._open[name]
                    metrics.MODEL.labels(name, model.version).set(0)
                    logger.info("No longer serving model %s %s", name, model.version)
                elif self._last_complaint.get(name) != str(error):
                    self._last_complaint[name] = str(error)
                    logger.error("Still serving %s %s: %s", name, model.version, error)

    def load(self, name: str) -> FeatureModel:
        """Load, then swap. Requests under way keep the model that they began with."""
        with self._loading:
            old, version = self._open.get(name), self._store.active_version(name)
            if old is None or old.version != version:
                self._open[name] = open_model(self._store.load(name, version))
                if old:
                    metrics.MODEL.labels(name, old.version).set(0)
                metrics.MODEL.labels(name, version).set(1)
                logger.info("Serving model %s %s", name, version)
            return self._open[name]
