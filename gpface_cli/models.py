"""`gpface models`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from gpface.errors import GpfaceError
from gpface_cli import options
from gpface_cli.output import complain, print_json, print_table, say
from gpface_store import ModelStore
from gpface_store.errors import UnknownModelError

models = Typer(help="List, fetch, inspect, promote and remove stored models.", no_args_is_help=True)


@models.command("list")
def list_models(store: options.Store = None) -> None:
    """Every version of every model, oldest first. A star marks the active one."""
    stored = ModelStore(store)
    rows = [row for name in stored.names() for row in _version_rows(stored, name)]
    print_table("", ["Model", "Version", "Created (UTC)", "Features", "Classes"], rows)


def _version_rows(stored: ModelStore, name: str) -> list[list[str]]:
    """What is damaged is reported, and the rest is still listed."""
    active, manifests = None, {}
    try:
        active = stored.active_version(name)
    except UnknownModelError:
        pass
    except GpfaceError as error:
        complain(str(error))
    for version in stored.versions(name):
        try:
            manifests[version] = stored.manifest(name, version)
        except GpfaceError as error:
            complain(str(error))
    return [
        [
            name,
            f"{version} *" if version == active else version,
            manifest["created"][:16],
            manifest["recipe"]["name"],
            ", ".join(manifest["classes"]),
        ]
        for version, manifest in sorted(manifests.items(), key=lambda pair: pair[1]["created"])
    ]


@models.command()
def fetch(
    name: Literal["accurate"],
    source: Annotated[
        Path | None,
        Option("--from", metavar="FOLDER", help="Read model.safetensors here, not from the hub."),
    ] = None,
    store: options.Store = None,
) -> None:
    """Add the accurate model. It downloads SigLIP (813 MB, Apache-2.0), and stores 100 MB."""
    from gpface.accurate.fetch import fetch_accurate

    version = fetch_accurate(ModelStore(store), source)
    say(f"{name} {version} is active. Ask for it by name, or set GPFACE_MODEL={name}.")


@models.command()
def show(
    name: str,
    version: Annotated[str | None, Argument(show_default="the active one")] = None,
    store: options.Store = None,
) -> None:
    """Print a version's manifest as JSON."""
    print_json(ModelStore(store).manifest(name, version), indent=1)


@models.command()
def promote(name: str, version: str, store: options.Store = None) -> None:
    """Make a version the active one. A running service follows; promote an old one to roll back."""
    from gpface.stored import open_model

    open_model(ModelStore(store).load(name, version))
    ModelStore(store).promote(name, version)
    say(f"{name} {version} is active.")


@models.command()
def remove(
    name: str,
    version: Annotated[str | None, Argument(show_default="all of them")] = None,
    store: options.Store = None,
) -> None:
    """Delete a version, or a whole model, for good. A running service stops answering with it."""
    say(f"Removed {name} {', '.join(ModelStore(store).remove(name, version))}.")
