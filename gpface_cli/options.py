"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from gpface.settings import Settings

Data = Annotated[
    Path,
    Argument(
        help="A folder with a subfolder for each label, or a CSV file (file, gender or label)."
    ),
]
Label = Annotated[str | None, Option(metavar="COLUMN", help="The table's column of labels.")]
Store = Annotated[Path | None, Option(help="The model store. Also GPFACE_STORE.")]
Detector = Annotated[
    Literal["auto", "builtin", "yunet"] | None, Option(help="Also GPFACE_DETECTOR.")
]
MinFace = Annotated[
    int | None, Option(help="The narrowest face to look for, in pixels. Also GPFACE_MIN_FACE.")
]
ModelName = Annotated[str, Option("--model", help="The name of a model in the store.")]
MinProbability = Annotated[float, Option(min=0, max=1, help="Below this, an answer is uncertain.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", envvar="GPFACE_SCHEDULER", help="Compute on this Dask cluster."),
]


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def settings_with(**options: Any) -> "Settings":
    """An option that was given wins over its variable."""
    from gpface.settings import Settings

    return Settings(**given(**options))
