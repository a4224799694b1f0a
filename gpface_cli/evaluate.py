"""`gpface evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from gpface.limits import DEFAULT_MODEL, MIN_PROBABILITY
from gpface_cli import options
from gpface_cli.destinations import check_writable, inputs_of
from gpface_cli.output import Terminal, print_json, print_table, say


def evaluate(
    data: options.Data,
    model: options.ModelName = DEFAULT_MODEL,
    as_json: options.Json = False,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report.")] = None,
    min_probability: options.MinProbability = MIN_PROBABILITY,
    store: options.Store = None,
    detector: options.Detector = None,
    min_face: options.MinFace = None,
) -> None:
    """Measure a model's accuracy, calibration and error by group on labelled photos."""
    from gpface.pipeline import Pipeline
    from gpface.stored import load_model
    from gpface_training.data.photos import read_photos
    from gpface_training.evaluation import evaluate as evaluation
    from gpface_training.evaluation import tables

    settings = options.settings_with(store=store, detector=detector, min_face=min_face)
    loaded, photos = load_model(model, store=settings.store), read_photos(data)
    if report:
        check_writable(report, inputs=inputs_of(data, photos, settings))
    with Terminal().stage("Classifying", len(photos)) as advance:
        result = evaluation.evaluate(loaded, photos, Pipeline(settings), min_probability, advance)

    if report:
        from gpface_training.evaluation.report import html_report

        report.write_text(html_report(result), encoding="utf-8")
    if as_json:
        print_json(asdict(result), indent=1)
    else:
        print_table(**vars(tables.summary_table(result)))
        for column in result.groups:
            print_table(**vars(tables.group_table(result, column)))
        for note in tables.notes(result):
            say(note)
