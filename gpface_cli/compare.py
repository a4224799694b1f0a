"""`gpface compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from gpface_cli import options
from gpface_cli.destinations import FIGURE_SUFFIXES, check_writable, inputs_of
from gpface_cli.output import Terminal, print_json, print_table, say


def compare(
    data: options.Data,
    label: options.Label = None,
    where: Annotated[
        str | None, Option(metavar="COLUMN=VALUE", help="Use only these rows.")
    ] = None,
    figure: Annotated[Path, Option(help="The mean face, both crops and the length scales.")] = Path(
        "gpface-compare.png"
    ),
    as_json: options.Json = False,
    detector: options.Detector = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Run the experiment of Kim et al., Table I, on labelled photos."""
    from gpface.pipeline import Pipeline
    from gpface_training.compare.experiment import comparison_table
    from gpface_training.compare.study import compare_methods
    from gpface_training.data.photos import read_photos, selected
    from gpface_training.machine import computing_on

    settings, photos = options.settings_with(detector=detector), read_photos(data, label)
    check_writable(figure, FIGURE_SUFFIXES, inputs_of(data, photos, settings))
    chosen = selected(photos, where) if where else photos
    with computing_on(scheduler):
        result = compare_methods(chosen, Pipeline(settings), Terminal())
    if as_json:
        scores = {
            features: {method: asdict(score) for method, score in column.items()}
            for features, column in result.scores.items()
        }
        print_json(scores, indent=1)
    else:
        print_table(**vars(comparison_table(result.scores)))
        say(f"{result.summary} Figure: {figure}")
    result.figure.savefig(figure)
