"""The entry point. Commands import what they need when they run, so that `--help` is quick."""

import io
import os
import sys
import warnings
from typing import Annotated

from typer import Exit, Option, Typer

from gpface import __version__
from gpface.errors import GpfaceError
from gpface.limits import NOTICE
from gpface_cli.appearance import appearance, sparse
from gpface_cli.arguments import CarefulGroup
from gpface_cli.build import build
from gpface_cli.classify import classify
from gpface_cli.compare import compare
from gpface_cli.detector import fetch_detector
from gpface_cli.evaluate import evaluate
from gpface_cli.models import models
from gpface_cli.output import complain, say
from gpface_cli.serve import serve
from gpface_cli.train import cache, enrol, train
from gpface_cli.watch import watch

_EXTRA_WITH = {
    "sklearn": "train",
    "matplotlib": "train",
    "scipy": "train",
    "psutil": "train",
    "distributed": "cluster",
    "torch": "networks",
    "transformers": "networks",
}


# Typer's tracebacks can print local variables, and a picture may be one.
app = Typer(
    cls=CarefulGroup,
    help=NOTICE,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    serve,
    classify,
    watch,
    train,
    evaluate,
    compare,
    appearance,
    sparse,
    enrol,
    build,
    fetch_detector,
):
    app.command()(command)
app.add_typer(models, name="models")
app.add_typer(cache, name="cache")


def _print_version(asked: bool) -> None:
    if asked:
        say(f"gpface {__version__}")
        raise Exit


@app.callback()
def _before_any_command(
    _: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    _accept_any_text()
    warnings.showwarning = lambda message, *_, **__: complain(f"Warning: {message}")
    try:
        app()
    except Exception as error:
        if (message := _explain(error)) is None:
            raise
        complain(f"Error: {message}")
        sys.exit(1)


def _accept_any_text() -> None:
    if sys.getfilesystemencoding() == "ascii":
        # Python fixes the encoding of names and arguments as it starts, so start it again.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _explain(error: Exception) -> str | None:
    """A message for what the user can put right; None for a fault of ours."""
    from pydantic import ValidationError

    from gpface.settings import explain

    if isinstance(error, GpfaceError | OSError):
        return str(error)
    if isinstance(error, ValidationError) and error.title.endswith("Settings"):
        return explain(error)
    if isinstance(error, ModuleNotFoundError) and (extra := _EXTRA_WITH.get(error.name or "")):
        return f"This needs the {extra} extra. In the checkout, run: pip install '.[{extra}]'"
    return None
