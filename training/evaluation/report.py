"""An evaluation as one self-contained HTML page. It shows no photo."""

import base64
import io
import warnings
from html import escape

import matplotlib
from matplotlib.figure import Figure

from gpface.limits import NOTICE
from training.evaluation import charts, tables
from training.evaluation.evaluate import Evaluation

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 60rem; margin: 2rem auto;
  padding: 0 1rem; }
h2 { margin-top: 2.2rem; font-size: 1.2rem; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .9rem .25rem 0; border-bottom: 1px solid #d8dde4; text-align: left; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); gap: 0 2rem; }
img { max-width: 100%; }
"""


def html_report(result: Evaluation) -> str:
    groups = "".join(
        _table(tables.group_table(result, column))
        + _image(charts.group_chart(result, column), f"Bars of the error by {column}")
        for column in result.groups
    )
    notes = "".join(f"<p>{escape(note)}</p>" for note in tables.notes(result))
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>gpface evaluation of {escape(result.model)}</title><style>{_STYLE}</style>
<h1>gpface evaluation</h1><p>{NOTICE}</p>
{_table(tables.summary_table(result))}
<div class="pair">
<section><h2>Are the probabilities honest?</h2>
<p>Points below the line are too sure. Bars are 95% intervals.</p>
{_image(charts.reliability_chart(result), "Reliability diagram")}</section>
<section><h2>What does holding back gain?</h2>
<p>Raising <code>min_probability</code> moves left along the curve.</p>
{_image(charts.coverage_chart(result), "Error against coverage")}</section>
</div>
{groups}{notes}</html>
"""


def _table(table: tables.Table) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = row(table.header, "th") + "".join(row(cells, "td") for cells in table.rows)
    return f'<h2>{escape(table.title)}</h2><div class="scroll"><table>{body}</table></div>'


def _image(figure: Figure, description: str) -> str:
    svg = io.BytesIO()
    # Text stays text, so the browser's fonts draw the scripts that Matplotlib's font lacks.
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(svg, format="svg")
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="{source}">'
