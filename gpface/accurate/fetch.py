"""Puts the `accurate` model together, and into a store."""

from contextlib import suppress
from pathlib import Path

from gpface import __version__
from gpface.accurate.blueprint import Blueprint
from gpface.accurate.source import WEIGHTS, load_backbone
from gpface.stored import load_model, save_model
from gpface_store import ModelStore
from gpface_store.errors import ModelNameError, UnreadableModelError
from gpface_store.store import ACCURATE_MODEL, BUNDLED


def fetch_accurate(store: ModelStore, source: Path | None = None) -> str:
    """Gives the version, which is made active. One that is already there and whole is kept."""
    blueprint = Blueprint.read()
    record = {
        "method": f"A second opinion on default {blueprint.base}",
        "backbone": f"{WEIGHTS.repository}@{WEIGHTS.revision}, Apache-2.0",
        "gpface": __version__,
    }
    version = _already_stored(store, record)
    if version is None:
        store.root.mkdir(parents=True, exist_ok=True)  # so that it fails before the download
        base = load_model(version=blueprint.base, store=BUNDLED)
        classifier = blueprint.classifier(base, load_backbone(source))
        version = save_model(store, ACCURATE_MODEL, base.recipe, classifier, record)
    store.promote(ACCURATE_MODEL, version)
    return version


def _already_stored(store: ModelStore, record: dict[str, str]) -> str | None:
    for version in store.versions(ACCURATE_MODEL):
        with suppress(UnreadableModelError):
            training = store.load(ACCURATE_MODEL, version).manifest["training"]
            if "backbone" not in training:
                raise ModelNameError(
                    f"The store has a model of your own named {ACCURATE_MODEL!r}. "
                    "Remove it, or use another store."
                )
            if training == record:
                return version
    return None
