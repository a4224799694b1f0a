"""`gpface evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

from gpface.limits import DEFAULT_MODEL, MIN_PROBABILITY
from gpface_cli import options
from gpface_cli.destinations import check_writable, inputs_of
from gpface_cli.output import Terminal, complain, print_json, print_table, say

if TYPE_CHECKING:
    from gpface_training.evaluation.evaluate import Evaluation

_FILES_NAMED = 5


def evaluate(
    data: options.Data,
    model: options.ModelName = DEFAULT_MODEL,
    label: options.Label = None,
    as_json: options.Json = False,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a row for each photo.")
    ] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report.")] = None,
    show_faces: Annotated[
        bool, Option("--show-faces", help="Put the faces that the report names into it.")
    ] = False,
    min_probability: options.MinProbability = MIN_PROBABILITY,
    store: options.Store = None,
    detector: options.Detector = None,
    min_face: options.MinFace = None,
) -> None:
    """Measure a model on photos with labels or ages, and show where it is wrong."""
    from gpface.pipeline import Pipeline
    from gpface.stored import load_model
    from gpface_training.evaluation import evaluate as evaluation
    from gpface_training.evaluation.reading import photos_for
    from gpface_training.evaluation.report import PHOTOS_NOTICE, html_report
    from gpface_training.evaluation.rows import write_rows

    if show_faces and not report:
        raise BadParameter("It needs --report FILE.html.", param_hint="--show-faces")
    if csv and report and csv.resolve() == report.resolve():
        raise BadParameter("It names the same file as --report.", param_hint="--csv")
    settings = options.settings_with(store=store, detector=detector, min_face=min_face)
    loaded = load_model(model, store=settings.store)
    photos, label = photos_for(loaded.classes, data, label)
    for destination in filter(None, (csv, report)):
        check_writable(destination, inputs=inputs_of(data, photos, settings))
    pipeline = Pipeline(settings)
    with Terminal().stage("Classifying", len(photos)) as advance:
        result = evaluation.evaluate(
            loaded, photos, pipeline, min_probability, advance, label_column=label
        )

    # Printed first, so that a file that cannot be written does not cost the figures.
    if as_json:
        print_json(asdict(result), indent=1)
    else:
        _print(result)
    if report:
        page = html_report(result, data, pipeline if show_faces else None)
        report.write_text(page, encoding="utf-8")
    if show_faces:
        complain(PHOTOS_NOTICE)
    if csv:
        write_rows(result, csv)


def _print(result: "Evaluation") -> None:
    from gpface_training.evaluation import mistakes, tables

    shown = [tables.summary_table(result)]
    if result.reliability:
        shown += [tables.confusion_table(result), tables.threshold_table(result)]
    shown += [tables.group_table(result, column) for column in result.groups]
    if result.age and (groups := result.age.groups.get(result.age.column)):
        shown.append(tables.age_table(result.age.column, groups))
    listings = mistakes.listings(result)
    shown += [listing.table(part=slice(_FILES_NAMED)) for listing in listings]
    for table in shown:
        print_table(**vars(table))
    if any(len(listing.entries) > _FILES_NAMED for listing in listings):
        say(f"These are the worst {_FILES_NAMED} of each kind. --report and --csv name them all.")
    for note in tables.notes(result):
        say(note)
