"""`gpface appearance` and `gpface sparse`: the second paper's model and experiment."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gpface_cli import options
from gpface_cli.destinations import FIGURE_SUFFIXES, check_writable, inputs_of
from gpface_cli.output import FACES_NOTICE, Terminal, complain, print_table, say

Landmarks = Annotated[
    Literal["auto", "files", "detected"],
    Option(help="From .pts or .asf files beside the photos, or our own. auto prefers files."),
]
_DETECTED = {"auto": None, "files": False, "detected": True}


def appearance(
    data: Annotated[
        Path, Argument(help="A folder of photos, or a CSV file. No labels are needed.")
    ],
    name: Annotated[str, Option(help="The name to store it under.")] = "appearance",
    landmarks: Landmarks = "auto",
    modes: Annotated[Path, Option(help="Where to draw its modes.")] = Path("gpface-modes.png"),
    pixels: Annotated[int, Option(min=200, max=40_000, help="In the shape-free patch.")] = 5000,
    variance: Annotated[float, Option(min=0.1, max=1, help="The share that PCA keeps.")] = 0.98,
    store: options.Store = None,
    detector: options.Detector = None,
) -> None:
    """Fit and store an appearance model, and draw its modes of variation."""
    from gpface.pipeline import Pipeline
    from gpface_store import ModelStore
    from gpface_training.appearance.draw import modes_figure
    from gpface_training.appearance.study import store_appearance
    from gpface_training.data.photos import read_unlabelled

    settings = options.settings_with(store=store, detector=detector)
    models, photos = ModelStore(settings.store), read_unlabelled(data)
    check_writable(modes, FIGURE_SUFFIXES, inputs_of(data, photos, settings))
    model, version, faces = store_appearance(
        photos,
        Pipeline(settings),
        models,
        name,
        Terminal(),
        detected=_DETECTED[landmarks],
        pixels=pixels,
        variance=variance,
    )
    modes_figure(model).savefig(modes)
    counts = [len(part.eigenvalues) for part in (model.shape, model.texture, model.combined)]
    say(f"{faces} faces, {len(model.mesh.reference)} landmarks, {len(model.texture.mean)} pixels.")
    say("Modes: {} of shape, {} of texture, {} combined.".format(*counts))
    say(f"Stored {name} {version} in {models.root}. Modes of variation: {modes}")
    complain(FACES_NOTICE)


def sparse(
    data: options.Data,
    report: Annotated[Path, Option(metavar="FILE.html")] = Path("gpface-sparse.html"),
    appearance: Annotated[
        str | None, Option(metavar="NAME", help="A stored one. Else part of DATA builds one.")
    ] = None,
    landmarks: Landmarks = "auto",
    label: Annotated[str | None, Option(help="The label that the slider follows.")] = None,
    folds: Annotated[int, Option(min=2)] = 10,
    repeats: Annotated[int, Option(min=1, help="Of the cross-validation, in new orders.")] = 2,
    store: options.Store = None,
    detector: options.Detector = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Run the experiment of Costen and Brown on labelled photos, and write an HTML report."""
    from gpface.pipeline import Pipeline
    from gpface_store import ModelStore
    from gpface_training.data.photos import read_photos
    from gpface_training.data.recipes import stored_appearance
    from gpface_training.machine import computing_on
    from gpface_training.sparse.figures import errors_table
    from gpface_training.sparse.report import html_report, summary
    from gpface_training.sparse.study import prepare

    settings, photos = options.settings_with(store=store, detector=detector), read_photos(data)
    check_writable(report, inputs=inputs_of(data, photos, settings))
    stored = stored_appearance(ModelStore(settings.store), appearance) if appearance else None
    with computing_on(scheduler):
        study = prepare(
            photos,
            Pipeline(settings),
            stored,
            Terminal(),
            detected=_DETECTED[landmarks],
            folds=folds,
            repeats=repeats,
        )
        followed = study.tested_label(label)
        result = study.run(Terminal())
    report.write_text(html_report(study, result, followed, data), encoding="utf-8")
    print_table(**vars(errors_table(result)))
    say(f"{summary(study)} Report: {report}")
