"""Self-contained HTML pages. Every text that passes through here is escaped."""

import base64
import io
import warnings
from html import escape

import matplotlib
from matplotlib.figure import Figure

from gpface.text import printable
from gpface_training.reporting.table import Table

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 60rem; margin: 2rem auto;
  padding: 0 1rem; }
h2 { margin-top: 2.2rem; font-size: 1.2rem; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .9rem .25rem 0; border-bottom: 1px solid #d8dde4; text-align: left; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr));
  gap: 0 2rem; }
img { max-width: 100%; }
input[type=range] { width: 100%; }
"""


def page(title: str, *parts: str) -> str:
    """`parts` are HTML."""
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{text(title)}</title><style>{_STYLE}</style><h1>{text(title)}</h1>\n"
        + "\n".join(parts)
        + "</html>\n"
    )


def text(words: str) -> str:
    return escape(printable(words))


def paragraph(words: str) -> str:
    return f"<p>{text(words)}</p>"


def side_by_side(*parts: str) -> str:
    return f'<div class="pair">{"".join(parts)}</div>'


def section(title: str, caption: str, figure: Figure) -> str:
    return f"<section><h2>{text(title)}</h2>{paragraph(caption)}{image(figure, title)}</section>"


def table(content: Table) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{text(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = row(content.header, "th") + "".join(row(cells, "td") for cells in content.rows)
    return f'<h2>{text(content.title)}</h2><div class="scroll"><table>{body}</table></div>'


def image(figure: Figure, description: str) -> str:
    svg = io.BytesIO()
    # Text stays text, so the browser's fonts draw the scripts that Matplotlib's font lacks.
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(svg, format="svg")
    return f'<img alt="{text(description)}" src="{data_uri("image/svg+xml", svg.getvalue())}">'


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
