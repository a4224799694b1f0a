"""`gpface build`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gpface_cli import options
from gpface_cli.output import say


def build(
    data: Annotated[
        Path, Argument(exists=True, help="The folder with fairface32, portraits and scenes.")
    ],
    work: Annotated[Path, Option(help="Where checkpoints, the detector and the example faces go.")],
    name: Annotated[str, Option(help="The name to store the model under.")] = "rebuilt",
    tiny: Annotated[
        bool, Option(help="A few steps on a few faces, to check that it runs.")
    ] = False,
    store: options.Store = None,
) -> None:
    """Rebuild the built-in detector and the bundled model. Run it again to resume."""
    from gpface_training.networks.build import FULL, TINY, build_model

    logging.basicConfig(format="%(message)s")
    logging.getLogger("gpface_training").setLevel(logging.INFO)
    settings = options.settings_with(store=store)
    version = build_model(data, work, name, TINY if tiny else FULL, settings)
    say(f"Stored {name} {version} in {settings.store}. The detector is in {work}.")
