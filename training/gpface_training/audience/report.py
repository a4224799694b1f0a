"""`report.html`: the audience of one video. It holds no picture."""

import math
from datetime import date
from itertools import pairwise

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
    def table(title: str, unit: str, counts: dict[str, int]) -> str:
        rows = [[name, str(count), f"{count / totals.count:.0%}"] for name, count in counts.items()]
        return html.table(Table(title, [unit, "Visits", "Of all"], rows))

    bands = [f"{low} to {high}" for low, high in pairwise((0, *STAYS))] + [f"{STAYS[-1]} or more"]
    stays = {name: totals.stays[band] for band, name in enumerate(bands)}
    ages = {f"{10 * at} to {10 * at + 9}": count for at, count in sorted(totals.decades.items())}
    by_age = table("Apparent age", "Years", ages) if ages else ""
    return html.side_by_side(table("Length of stay", "Seconds", stays), by_age)
