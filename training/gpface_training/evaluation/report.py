"""An evaluation as one self-contained HTML page. It holds no photo unless it is asked to."""

import math
from collections.abc import Iterator
from pathlib import Path

from gpface.limits import NOTICE
from gpface.pipeline import Pipeline
from gpface_training.evaluation import charts, mistakes, tables
from gpface_training.evaluation.evaluate import Evaluation
from gpface_training.evaluation.thumbnails import thumbnails
from gpface_training.reporting import html

PHOTOS_NOTICE = "The report shows faces. Share it only where you may share those photos."
# Of each list. The rest are folded away.
_NAMES_SHOWN, _FACES_SHOWN = 10, 24
_MOST_FACES = 240


def html_report(result: Evaluation, data: Path, faces_by: Pipeline | None = None) -> str:
    """With `faces_by` to open the photos, it also shows the faces that it names."""
    folder, notes = data if data.is_dir() else data.parent, tables.notes(result)
    return html.page(
        "gpface evaluation",
        html.paragraph(f"{html.provenance(data)} Photos measured: {result.missed.total}."),
        html.paragraph(f"{NOTICE} {PHOTOS_NOTICE if faces_by else 'This report holds no photo.'}"),
        html.table(tables.summary_table(result)),
        html.definitions(dict(_meanings(result))),
        *_answers(result),
        *(_listing(listing, folder, faces_by) for listing in mistakes.listings(result)),
        *(_groups(result, column) for column in result.groups),
        *_ages(result),
        html.section("Notes", "", *map(html.paragraph, notes)) if notes else "",
    )


def _meanings(result: Evaluation) -> Iterator[tuple[str, str]]:
    yield (
        "95% interval",
        "Where the rate would probably lie with very many photos like these. Few photos make it "
        "wide.",
    )
    if result.log_loss is not None:
        yield (
            "Log loss",
            "How little chance the model gave to the true labels, so a sure mistake costs most. "
            "0 is perfect, and giving every label the same chance scores "
            f"{math.log(len(result.classes)):.3f}.",
        )
        yield (
            "Calibration error",
            "The mean gap between the stated probability and the share that is right. At 0.02, "
            "answers given at 90% are right about 88 to 92% of the time. Few photos inflate it.",
        )
    if result.second_opinion:
        yield ("Second opinion", "The model asks a large, slower network about doubtful faces.")
    if result.age:
        yield (
            "Age",
            "The mean absolute error is how many years the apparent age is off, on average. A "
            "positive bias means that faces appear older than they are. Each apparent age comes "
            "with an interval that should hold 80% of the true ages.",
        )


def _answers(result: Evaluation) -> Iterator[str]:
    if not result.reliability:
        return
    chosen = [one.min_probability for one in result.thresholds].index(result.min_probability)
    yield html.table(
        tables.confusion_table(result),
        "How many photos of each label got each answer. Look for labels that are taken for one "
        "another.",
    )
    yield html.table(
        tables.threshold_table(result),
        "An answer whose probability is below the threshold (min_probability) is marked "
        "uncertain. If you set those aside, fewer photos are answered and more of those are "
        "right. The marked row is the threshold of this report.",
        marked=[chosen],
    )
    yield html.side_by_side(
        html.section(
            "Are the probabilities honest?",
            "Each dot is a set of answers with about the same probability, and its bar a 95% "
            "interval. A bar that lies wholly below the dashes means that the model is too sure.",
            charts.reliability_chart(result),
        ),
        html.section(
            "Does it know when it is wrong?",
            "A higher threshold moves left along the line. If the line falls as it goes left, "
            "setting uncertain answers aside removes mistakes.",
            charts.coverage_chart(result),
        ),
    )


def _listing(listing: mistakes.Listing, folder: Path, faces_by: Pipeline | None) -> str:
    def names(start: int, stop: int | None) -> str:
        table = listing.table(folder, slice(start, stop))
        return html.bare_table(table) if table.rows else ""

    if faces_by:
        pictured = listing.table(folder, slice(_MOST_FACES))
        captions = [
            "\n".join([file, *map("{}: {}".format, listing.header, cells)])
            for file, *cells in pictured.rows
        ]
        photos = [photo for photo, _ in listing.entries[:_MOST_FACES]]
        faces = list(zip(thumbnails(photos, faces_by), captions, strict=True))
        shown, first = _FACES_SHOWN, html.faces(*faces[:_FACES_SHOWN])
        rest = html.faces(*faces[shown:]) + names(_MOST_FACES, None)
    else:
        shown, first, rest = _NAMES_SHOWN, names(0, _NAMES_SHOWN), names(_NAMES_SHOWN, None)
    more = len(listing.entries) - shown
    folded = html.folded_away(f"{more} more", rest) if more > 0 else ""
    return html.section(listing.title, listing.caption, first, folded)


def _groups(result: Evaluation, column: str) -> str:
    groups, worst = result.groups[column], tables.worst_groups(result, column)
    caption = ""
    if worst:
        low = max(groups[value].error.low or 0 for value in worst)
        clear = any((group.error.high or 0) < low for group in groups.values())
        caption = "The worst is marked. " + (
            "Its interval lies wholly above another group's, so that gap is probably real."
            if clear
            else "Its interval overlaps all the others, so the gap may be chance."
        )
    marked = [at for at, value in enumerate(groups) if value in worst]
    table = html.table(tables.group_table(result, column), caption, marked)
    return table + charts.group_chart(result, column)


def _ages(result: Evaluation) -> Iterator[str]:
    if result.age and result.age.overall:
        yield html.section(
            "Apparent age",
            "Faces above the dashes appear older than they are, and those below younger.",
            charts.age_chart(result),
        )
        for column, groups in result.age.groups.items():
            errors = [one.mean_absolute_error for one in groups.values()]
            marked = [errors.index(max(errors))] if min(errors) < max(errors) else []
            caption = "Inside counts the true ages in the 80% interval."
            caption += " The group that is furthest off is marked." * len(marked)
            yield html.table(tables.age_table(column, groups), caption, marked)
