"""How the map of labels looks, on paper and on the page."""

from typing import Any

import pandas as pd

from earmark.config.figures import FigureStyle
from earmark.report.style import PALETTES

NAMED_LABELS = 12
OTHERS = "#9aa3ab"
CAPTION = (
    "Each bubble is a sound, placed near those whose labels mean the same. The larger it is, the more its "
    "labels agree in meaning. The commonest labels are named. Long distances and the axes mean nothing."
)


def bubbles(ambiguity: pd.DataFrame, style: FigureStyle) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
    """The map with a radius and a colour for each sound, and a name over each of the largest groups."""
    colours = PALETTES[style.palette]
    common = ambiguity["top_label"].value_counts().head(NAMED_LABELS).index
    # From left to right, so that neighbours differ when colours run out.
    order = (
        ambiguity[ambiguity["top_label"].isin(common)].groupby("top_label")["x"].median().sort_values().index
    )
    colour = {label: colours[number % len(colours)] for number, label in enumerate(order)}
    table = ambiguity.assign(
        radius=0.1 + 0.38 * ambiguity["consensus"].fillna(0).clip(0, 1) ** 2,
        colour=ambiguity["top_label"].map(colour).fillna(OTHERS),
    )
    names = []
    for label in order:
        group = table[table["top_label"] == label]
        distance = ((group[["x", "y"]] - group[["x", "y"]].median()) ** 2).sum(axis=1) ** 0.5
        core = group[distance <= max(2 * distance.median(), distance.min())]
        names.append(
            {"text": label, "x": core["x"].median(), "y": core["y"].max() + 0.6, "colour": colour[label]}
        )
    return table, names
