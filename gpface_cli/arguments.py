"""What holds for the arguments of every command."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from typer.core import TyperGroup

from gpface.text import printable


class CarefulGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """An unset shell variable must not come to mean this folder, or the active version."""
        for before, word in zip(["gpface", *args], args, strict=False):
            if not word or re.fullmatch(r"--[\w-]+=", word):
                ctx.fail(f"The argument after {word or before!r} is empty.")
        with _printable_usage_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _printable_usage_errors():
            return super().invoke(ctx)


@contextmanager
def _printable_usage_errors() -> Iterator[None]:
    """They quote arguments, which a shell's wildcard fills with file names."""
    try:
        yield
    except Exception as error:
        # Typer does not export the class of its usage errors. The help text is one of them.
        if hasattr(error, "message") and not str(error.message).lstrip().startswith("Usage:"):
            error.message = printable(error.message)
        raise
