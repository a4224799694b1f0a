"""`gpface compare`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from gpface_cli import options
from gpface_cli.output import check_writable, complain, print_table, progress, report_skipped, say

_FEATURES = ("crop-a", "crop-b", "encoder")
_FACES_IN_THE_MEAN = 200


def compare(
    data: options.Data,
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
    from gpface_store.store import bundled_recipe
    from gpface_training.compare import experiment
    from gpface_training.compare.figure import crops_figure
    from gpface_training.data.extraction import extract
    from gpface_training.data.folds import folds_of, people_of
    from gpface_training.data.photos import read_photos, selected, two_classes
    from gpface_training.data.representation import by_recipe
    from gpface_training.machine import computing_on
    from gpface_training.train import check_enough, signs_of

    from gpface import windows
    from gpface.pipeline import Pipeline
    from gpface.recipes import PixelRecipe

    check_writable(figure, ".png", ".svg", ".pdf")
    photos = selected(read_photos(data), where) if where else read_photos(data)
    classes, pipeline = two_classes(photos), Pipeline(options.settings_with(detector=detector))
    if "person" not in photos[0].columns:
        complain("There is no person column, so each photo is taken to show a different person.")
    with computing_on(scheduler):
        with progress("Finding faces", len(_FEATURES) * len(photos)) as advance:
            sets = {
                name: by_recipe(photos, pipeline, bundled_recipe(name), advance)
                for name in _FEATURES
            }
        report_skipped((found := sets["crop-b"].found).skipped)
        t, people = signs_of(found, classes), people_of(found.used)
        check_enough(found, classes, experiment.FOLDS, people)
        folds = folds_of(t, people, experiment.FOLDS)
        with progress("Cross-validating", len(sets) * len(folds)) as advance:
            scores = {
                name: experiment.cross_validate(one.features, t, people, folds, advance)
                for name, one in sets.items()
            }

    if as_json:
        print(
            json.dumps(
                {name: {m: asdict(s) for m, s in one.items()} for name, one in scores.items()},
                indent=1,
            )
        )
    else:
        print_table(**vars(experiment.comparison_table(scores)))
        say(f"{len(t)} faces of {len(set(people))} people, in {len(folds)} folds. Figure: {figure}")
    whole = PixelRecipe("normalised", sets["crop-b"].recipe.locator, windows.NORMALISED)
    normalised = extract(found.used[:_FACES_IN_THE_MEAN], pipeline, whole).features
    crops_figure(normalised, sets["crop-a"].features, found.features, t).savefig(figure)
