"""An evaluation as one self-contained HTML page. It shows no photo."""

from gpface.limits import NOTICE
from gpface_training.evaluation import charts, tables
from gpface_training.evaluation.evaluate import Evaluation
from gpface_training.reporting import html


def html_report(result: Evaluation) -> str:
    return html.page(
        "gpface evaluation",
        html.paragraph(NOTICE),
        html.table(tables.summary_table(result)),
        html.side_by_side(
            html.section(
                "Reliability diagram",
                "Points below the line are too sure. Bars are 95% intervals.",
                charts.reliability_chart(result),
            ),
            html.section(
                "Error against coverage",
                "Raising min_probability moves left along the curve.",
                charts.coverage_chart(result),
            ),
        ),
        *(
            html.table(tables.group_table(result, column))
            + html.image(charts.group_chart(result, column), f"Bars of the error by {column}")
            for column in result.groups
        ),
        *map(html.paragraph, tables.notes(result)),
    )
