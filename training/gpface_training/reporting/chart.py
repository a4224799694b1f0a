"""The look that all charts share."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gpface.text import printable

_LONGEST_TEXT = 36
BLUE, ORANGE, GREY = "#1f6fb2", "#d9822b", "#777777"


def chart(across: str, up: str, width: float = 4.6, height: float = 3.8) -> tuple[Figure, Axes]:
    figure = Figure((width, height), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def plain(text: str) -> str:
    """Users' text for a chart. Matplotlib reads what is between dollar signs as a formula."""
    shown = printable(text)
    if len(shown) > _LONGEST_TEXT:
        shown = f"{shown[: _LONGEST_TEXT // 2]}…{shown[-_LONGEST_TEXT // 2 :]}"
    return shown.replace("$", r"\$")
