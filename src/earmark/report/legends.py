"""Legends that stay readable with users' long names."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from earmark.config.figures import FigureStyle
from earmark.report.style import Look, wrap


def characters(style: FigureStyle, share: float) -> int:
    """About how many characters fit in a share of a figure's width."""
    return max(int(share * style.width * 72 / (0.6 * style.font_size)), 8)


def add_legend(figure: Figure, entries: Sequence[tuple[str, Look]], style: FigureStyle) -> None:
    """A legend under the panels, for which the figure grows."""
    if not entries:
        return
    texts = [wrap(text, characters(style, 0.42), lines=2) for text, _ in entries]
    longest = max(len(line) for text in texts for line in text.split("\n"))
    columns = max(min(characters(style, 1) // (longest + 5), len(texts)), 1)
    lines = -(-len(texts) // columns) * (1 + any("\n" in text for text in texts))
    figure.set_figheight(figure.get_figheight() + lines * 1.6 * style.font_size / 72)
    handles = [Line2D([], [], color=look.colour, marker=look.marker, ls="", ms=4) for _, look in entries]
    figure.legend(
        handles, texts, loc="outside lower center", ncols=columns, handletextpad=0.2, columnspacing=1
    )
