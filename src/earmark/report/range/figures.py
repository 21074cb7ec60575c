"""Which figures an expressive-range analysis gets, and their captions."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from earmark.config.figures import FigureStyle
from earmark.report import section
from earmark.report.range.clouds import MOST_COLOURS, cloud_figure
from earmark.report.range.intervals import MOST_COLUMNS, MOST_ROWS, interval_figure
from earmark.report.range.labels import MOST_PANELS, add_title
from earmark.report.range.results import Results
from earmark.report.style import save_figure, styled

POOLED = "All prompts, pooled"
_HOLLOW = "Hollow markers are not significant."


class Drawn(NamedTuple):
    stem: str
    title: str
    caption: str
    figure: Figure


def _clouds(results: Results, style: FigureStyle) -> Iterator[Drawn]:
    repeated = results["measures"].duplicated(["model", "prompt"]).any()
    for axes in results["axes"].to_dict("records"):
        attribute = axes["attribute"]
        caption = (
            "Each point is a clip; pale grey points belong to other panels; outlined markers are centroids."
        )
        if pd.notna(shown := axes["pc1_variance"] + axes["pc2_variance"]):
            caption += f" The plot shows {shown:.0%} of the variance; the statistics use all of it."
        by_model = caption
        if repeated and results.baseline is not None and 1 < len(results.prompts) <= MOST_COLOURS:
            by_model += " Arrows run from the baseline's centroid."
        if len(results.models) > MOST_PANELS:
            by_model += f" The first {MOST_PANELS} models have panels."
        stem, title = attribute.replace(" ", "_"), attribute[0].upper() + attribute[1:]
        figure = cloud_figure(results, attribute, panels="model", style=style)
        yield Drawn(f"{stem}_by_model", f"{title} by model", by_model, figure)
        if repeated and 1 < len(results.prompts) <= MOST_PANELS:
            figure = cloud_figure(results, attribute, panels="prompt", style=style)
            yield Drawn(f"{stem}_by_prompt", f"{title} by prompt", caption, figure)


def _estimates(results: Results) -> Iterator[tuple[str, str, str, str, pd.DataFrame]]:
    """Stem, title, axis label, caption and table of each figure of intervals."""

    def tidy(table: pd.DataFrame, value: str, panel: str = "attribute") -> pd.DataFrame:
        names = {panel: "panel", value: "value", f"{value}_low": "ci_low", f"{value}_high": "ci_high"}
        table = table.rename(columns=names).dropna(subset="value")
        series = table["model"].map(results.label) if "model" in table else ""
        table = table.assign(series=series)
        by_prompt = "prompt" in table and table["prompt"].notna().any()
        return table.assign(row=table["prompt"].fillna(POOLED) if by_prompt else table["series"])

    cells = results["spread"][: None if len(results.prompts) > 1 else 0]
    cells = cells.sort_values("prompt", key=lambda prompts: prompts != results.baseline, kind="stable")
    caption = "The mean distance between two clips, in the full feature space. Spread is not quality."
    yield "spread", "Spread", "Spread{unit}", caption, tidy(pd.concat([results["models"], cells]), "spread")

    caption = f"How far each prompt moves the centroid from that of '{results.baseline}'. {_HOLLOW}"
    yield "shifts", "Shift from the baseline", "Shift{unit}", caption, tidy(results["shifts"], "shift")

    cosines = tidy(results["cosines"], "cosine")
    pairs = zip(cosines["model_a"], cosines["model_b"], strict=True)
    cosines["series"] = [f"{results.label(a)} and {results.label(b)}" for a, b in pairs]
    caption = (
        f"1 is the same direction and −1 the opposite; shown where both shifts are significant. {_HOLLOW}"
    )
    yield "cosines", "Direction of two models' shifts", "Cosine", caption, cosines

    caption = f"The change in distance between the models' centroids; below 0 they converge. {_HOLLOW}"
    changes = tidy(results["convergence"], "change")
    yield "convergence", "Models converging or parting", "Change{unit}", caption, changes

    pooled = results["reference"][results["reference"]["prompt"].isna()]
    caption = "Kernel audio distance, pooled over prompts; 0 is no difference."
    yield "kad", f"Distance from the {results.recordings}", "KAD", caption, tidy(pooled, "kad")
    caption = "The share of recordings with a generated clip nearby. It grows with the number of clips."
    yield "coverage", f"Coverage of the {results.recordings}", "Coverage", caption, tidy(pooled, "coverage")

    faults = results["faults"][results["faults"]["prompt"].isna()]
    faults = faults[faults.groupby("fault")["count"].transform("sum") > 0]
    percent = faults.assign(**{name: 100 * faults[name] for name in ("share", "ci_low", "ci_high")})
    caption = "Pooled over prompts; only what occurs is shown. Many sounds rightly have no pitch."
    yield "faults", "Clips to look into", "% of clips", caption, tidy(percent, "share", "fault")


def _intervals(results: Results, style: FigureStyle) -> Iterator[Drawn]:
    for stem, title, label, caption, table in _estimates(results):
        if table.empty:
            continue
        units = {panel: results.units.get(panel) for panel in table["panel"].unique()}
        labels = {panel: label.format(unit=f" ({unit})" if unit else "") for panel, unit in units.items()}
        series = [results.label(model) for model in results.models] if "model" in table else table["series"]
        figure = interval_figure(table, axis_labels=labels, series=list(dict.fromkeys(series)), style=style)
        add_title(figure, title, results)
        caption += " Lines are 95% intervals; a very long one is cut at the edge."
        if table["row"].nunique() > MOST_ROWS or len(units) > MOST_COLUMNS:
            caption += f" Up to {MOST_ROWS} rows and {MOST_COLUMNS} attributes are drawn; the table has all."
        yield Drawn(stem, title, caption, figure)


def draw_figures(results: Results, folder: str, *, style: FigureStyle) -> list[section.Figure]:
    """Save every figure that the results allow into `folder`."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    figures = []
    with styled(style):
        for draw in (_clouds, _intervals):
            for stem, title, caption, figure in draw(results, style):
                save_figure(figure, f"{folder}/{stem}")
                figures.append(section.Figure(stem=f"{folder}/{stem}", title=title, caption=caption))
    return figures
