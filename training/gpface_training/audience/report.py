"""`report.html`: the audience of one video. It holds no picture."""

import math
from datetime import date

from gpface import __version__
from gpface.limits import NOTICE
from gpface.model import Model
from gpface.results import VisitSummary
from gpface.video.source import VideoSource, clock
from gpface_training.audience.totals import STAYS, Totals
from gpface_training.reporting import html
from gpface_training.reporting.axis import Axis
from gpface_training.reporting.chart import Series, bar_chart, chart
from gpface_training.reporting.table import Table


def report(source: VideoSource, model: Model, totals: Totals, summary: VisitSummary) -> str:
    began = f", from {source.began:%Y-%m-%d %H:%M}" if source.began else ""
    parts = [
        html.paragraph(
            f"{clock(source.elapsed)} of video{began}. Model {model.name} {model.version}. "
            f"Made on {date.today()} by gpface {__version__}."
        ),
        html.paragraph(NOTICE),
        html.paragraph(source.trouble or ""),
        _overview(totals),
    ]
    if totals.count:
        parts += [_shares(summary), _over_time(totals, model, source.elapsed), _spreads(totals)]
    return html.page(f"Audience of {source.name}", *parts)


def _overview(totals: Totals) -> str:
    rows = [["Visits", str(totals.count)]]
    if totals.count:
        rows += [
            ["With an uncertain label", str(totals.uncertain)],
            ["Average stay", f"{totals.seconds / totals.count:.1f} s"],
            ["Of that, facing the camera", f"{totals.facing_seconds / totals.count:.1f} s"],
        ]
    return html.table(
        Table("Visits", ["Measure", "Value"], rows),
        "A visit is one person's stay in view. Someone who leaves and comes back makes another.",
    )


def _shares(summary: VisitSummary) -> str:
    rows = [
        [name, f"{share.estimate:.1%}", f"{share.low:.1%} to {share.high:.1%}"]
        for name, share in summary.shares.items()
    ]
    return html.table(
        Table("Shares", ["Appears", "Share", "95% interval"], rows),
        "These are corrected for the model's errors, so quote them, and not a count of labels.",
    )


def _over_time(totals: Totals, model: Model, length: float) -> str:
    totals.reach(length)
    seconds = totals.timeline.seconds
    starts = range(0, math.ceil(length), seconds)
    sums = [totals.timeline.sums[start // seconds] for start in starts]
    names, across = [clock(start) for start in starts], f"Time in the video, by {clock(seconds)}"
    present = [
        one.seconds / min(seconds, length - at) for one, at in zip(sums, starts, strict=True)
    ]
    ended = {label: [one.ended[label] for one in sums] for label in model.classes}
    ended["no sure label"] = [one.ended[None] for one in sums]
    return html.section(
        "Audience over time",
        "How many were in view on average, and how many visits ended, in each interval.",
        chart(
            "People in view over time",
            Axis.of_names(across, names),
            Axis.of_numbers("People", max(present)),
            [
                Series(
                    "in view",
                    range(len(sums)),
                    present,
                    look="bars",
                    spans=[(0, top) for top in present],
                )
            ],
        ),
        bar_chart("Visits over time, by label", across, names, "Visits", ended),
    )


def _spreads(totals: Totals) -> str:
    bands = [f"{low}-{high}" for low, high in zip((0, *STAYS), STAYS, strict=False)]
    bands.append(f"{STAYS[-1]}+")
    stays = {"visits": [totals.stays[band] for band in range(len(bands))]}
    parts = [
        html.section(
            "Length of stay", "", bar_chart("Visits by length", "Seconds", bands, "Visits", stays)
        )
    ]
    if totals.decades:
        decades = range(max(7, *totals.decades) + 1)
        names = [f"{10 * decade}-{10 * decade + 9}" for decade in decades]
        ages = {"visits": [totals.decades[decade] for decade in decades]}
        drawn = bar_chart("Visits by apparent age", "Years", names, "Visits", ages)
        parts.append(html.section("Apparent age", "", drawn))
    return html.side_by_side(*parts)
