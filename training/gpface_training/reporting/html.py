"""Self-contained HTML pages that fit a phone. Every text that passes through here is escaped."""

import base64
import io
import re
from collections.abc import Container, Mapping
from datetime import date
from html import escape
from importlib.resources import files
from pathlib import Path

from PIL import Image

from gpface import __version__
from gpface.arrays import Pixels
from gpface.text import printable
from gpface_training.reporting.table import Table

# In digits' widths. A longer word may break anywhere; on a phone, a wider table becomes a list.
_LONGEST_WORD, _PHONE_WIDTH = 11, 38
_NARROW = " ().,:-fijlrt"
# Such as "(4.3-31.0)" and "3 of 24", which are misread when a line ends inside them.
_FIGURES = re.compile(r"\([\d.]{1,5}(?:-| to )[\d.]{1,5}\)|\(?\b\d{1,6} of \d{1,6}\b\)?")


def page(title: str, *parts: str) -> str:
    """`parts` are HTML, here and below."""
    style = (files(__package__) / "style.css").read_text(encoding="utf-8")
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{text(title)}</title><style>{style}</style><h1>{text(title)}</h1>\n"
        + "\n".join(parts)
        + "</html>\n"
    )


def text(words: str) -> str:
    return escape(printable(words))


def paragraph(words: str) -> str:
    return f"<p>{text(words)}</p>" if words else ""


def provenance(data: Path) -> str:
    """Words for a report's data and date. Folders further up would only give away a user's name."""
    name = "/".join(data.resolve().parts[1:][-2:])
    return f"Data: {name}. Made on {date.today()} by gpface {__version__}."


def side_by_side(*parts: str) -> str:
    return f'<div class="pair">{"".join(parts)}</div>'


def section(title: str, caption: str, *parts: str) -> str:
    return f"<section><h2>{text(title)}</h2>{paragraph(caption)}{''.join(parts)}</section>"


def folded_away(summary: str, *parts: str) -> str:
    return f"<details><summary>{text(summary)}</summary>{''.join(parts)}</details>"


def definitions(meanings: Mapping[str, str]) -> str:
    pairs = (f"<dt>{text(term)}</dt><dd>{text(words)}</dd>" for term, words in meanings.items())
    return f"<dl>{''.join(pairs)}</dl>"


def table(content: Table, caption: str = "", marked: Container[int] = ()) -> str:
    """A section under the table's title. The rows whose numbers are `marked` stand out."""
    return section(content.title, caption, bare_table(content, marked))


def bare_table(content: Table, marked: Container[int] = ()) -> str:
    def cell(tag: str, column: str, words: str) -> str:
        kind = ' class="long"' * (_longest_word(words) > _LONGEST_WORD)
        shown = _FIGURES.sub(r"<span>\g<0></span>", text(words))
        return f'<{tag}{kind} data-column="{text(column)}"><div>{shown}</div></{tag}>'

    def row(tag: str, cells: list[str], kind: str = "") -> str:
        pairs = zip(content.header, cells, strict=True)
        return f"<tr{kind}>{''.join(cell(tag, *pair) for pair in pairs)}</tr>"

    columns = zip(content.header, *content.rows, strict=True)
    width = sum(min(max(map(_longest_word, column)), _LONGEST_WORD) + 1 for column in columns)
    kind = ' class="wide"' * (width > _PHONE_WIDTH)
    rows = (
        row("td", one, ' class="marked"' * (at in marked)) for at, one in enumerate(content.rows)
    )
    head = row("th", content.header)
    whole = f"<table{kind}><thead>{head}</thead><tbody>{''.join(rows)}</tbody></table>"
    return f'<div class="scroll">{whole}</div>'


def faces(*captioned: tuple[Pixels, str]) -> str:
    """Small pictures in as many columns as fit. A caption's first line describes its picture."""
    figures = (
        f'<figure><img alt="{lines[0]}" src="{jpeg_uri(pixels)}">'
        f"<figcaption>{'<br>'.join(lines).replace('/', '/<wbr>')}</figcaption></figure>"
        for pixels, caption in captioned
        for lines in [list(map(text, caption.split("\n")))]
    )
    return f'<div class="faces">{"".join(figures)}</div>'


def jpeg_uri(pixels: Pixels) -> str:
    Image.fromarray(pixels).save(jpeg := io.BytesIO(), "JPEG", quality=88)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"


def _longest_word(words: str) -> float:
    parts = (*printable(words).split(" "), *_FIGURES.findall(words))
    return max(len(part) - sum(map(part.count, _NARROW)) / 2 for part in parts)
