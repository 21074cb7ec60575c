"""The figures of a memorability analysis. Each is drawn only where there is something to show."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.patheffects import withStroke

from earmark.config.figures import FigureStyle
from earmark.report import section
from earmark.report.memorability.label_map import CAPTION, bubbles
from earmark.report.memorability.results import SET_NAMES, Results
from earmark.report.style import PALETTES, looks, save_figure, styled, wrap

EACH_END = 10
MAX_CATEGORIES = 7
MAX_FEATURES = 15


def _figure(style: FigureStyle, lines: float) -> Figure:
    """As high as that many lines of text."""
    return Figure(figsize=(style.width, lines * 1.5 * style.font_size / 72), layout="constrained")


def _end_of(name: str, width: int) -> str:
    """Paths differ at their ends."""
    return name if len(name) <= width else f"…{name[1 - width :]}"


def _rows(axes: Axes, names: "pd.Series[str]") -> np.ndarray:
    axes.set_yticks(
        range(len(names)),
        [_end_of(name, 48) for name in names],
    )
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(axis="x", color="0.9", lw=0.5)
    axes.set_axisbelow(True)
    return np.arange(len(names))


def _categories(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    common = table["category"].value_counts().head(MAX_CATEGORIES - 1).index
    names = (
        table["category"]
        .astype(object)
        .where(table["category"].isin(common), "(others)" if len(common) else "")
    )
    return {str(name): rows for name, rows in table.groupby(names)}


def _distribution(scores: pd.DataFrame, style: FigureStyle) -> Figure:
    figure, groups = _figure(style, 15), _categories(scores)
    colours = [look.colour for look in looks(groups, style).values()]
    panels = figure.subplots(1, 2, sharey=True)
    for axes, measure in zip(panels, ("memorability", "hit_rate"), strict=True):
        values, labels = (
            [rows[measure] for rows in groups.values()],
            [wrap(name, 24, lines=2) for name in groups],
        )
        axes.hist(
            values, np.linspace(0, 1, 21), stacked=True, color=colours, label=labels, ec="white", lw=0.4
        )
        axes.set(xlabel=measure.replace("_", " ").capitalize(), xlim=(0, 1))
    for decile in scores["memorability"].quantile([0.1, 0.9]):
        panels[0].axvline(decile, color="0.2", ls="--", lw=0.8)
    panels[0].set_ylabel("Sounds")
    panels[0].locator_params(axis="y", integer=True)
    if len(groups) > 1:
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def _ends(table: pd.DataFrame, columns: list[str], label: str, style: FigureStyle) -> Figure:
    """The first column as dots, and any further two as their intervals."""
    cut = len(table) > 2 * EACH_END
    shown = pd.concat([table.head(EACH_END), table.tail(EACH_END)]) if cut else table
    figure, colour = _figure(style, 6 + len(shown)), PALETTES[style.palette][0]
    axes = figure.subplots()
    rows = _rows(axes, shown["sound"])
    usual = ~shown.reindex(columns=["unlike_training"])["unlike_training"].eq(True).fillna(False).to_numpy(
        bool
    )
    if len(columns) > 1:
        axes.hlines(rows, shown[columns[1]], shown[columns[2]], color=colour, lw=1)
    axes.scatter(
        shown[columns[0]],
        rows,
        20,
        np.where(usual, colour, "#ffffff").tolist(),
        edgecolors=colour,
        zorder=3,
        clip_on=False,
    )
    if cut:
        axes.axhline(EACH_END - 0.5, color="0.5", ls=":", lw=0.8)
    axes.set(xlabel=label, xlim=(0, 1 if len(columns) > 1 else None))
    return figure


def _information(information: pd.DataFrame, style: FigureStyle) -> Figure:
    shown = information.head(MAX_FEATURES)
    figure = _figure(style, 7 + len(shown))
    axes = figure.subplots()
    rows = _rows(axes, shown["feature"])
    for level, look in looks(["low_level", "high_level"], style).items():
        if (own := (shown["level"] == level).to_numpy()).any():
            axes.barh(rows[own], shown["bits"][own], 0.7, color=look.colour, label=level.replace("_", "-"))
    axes.plot(shown["shuffled_95"], rows, "|", color="black", ms=9, label="shuffled, 95th percentile")
    axes.set_xlabel("Mutual information with memorability (bits)")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _skill(results: Results, style: FigureStyle) -> Figure:
    models, groups = results["models"].drop_duplicates("blocks"), _categories(results["misses"])
    figure, colour = _figure(style, 20), PALETTES[style.palette][0]
    skill, scatter = figure.subplots(1, 2, width_ratios=[2, 3])
    rows = _rows(skill, models["features"])
    skill.set_yticks(
        rows,
        [
            f"{SET_NAMES[name].capitalize()}\n({basis})"
            for name, basis in models[["features", "rests_on"]].to_numpy()
        ],
    )
    skill.hlines(rows, models["ci_low"], models["ci_high"], color=colour, lw=1)
    skill.plot(models["spearman"], rows, "o", color=colour, ms=5)
    skill.plot(models["shuffled_spearman"], rows + 0.1, "x", color="0.4", ms=5)
    for ceiling in results["reliability"].query("measure == 'memorability'")["ceiling"].dropna():
        skill.axvline(ceiling, color="0.2", ls="--", lw=0.8)
    skill.set(xlabel="Spearman, out of sample", xlim=(None, 1))
    for (name, group), look in zip(groups.items(), looks(groups, style).values(), strict=True):
        marks = {"color": look.colour, "marker": look.marker, "label": wrap(name, 18, lines=2)}
        scatter.plot(
            group["memorability"], group["predicted"], ls="", ms=3.5, mew=0, alpha=0.7, clip_on=False, **marks
        )
    scatter.axline((0, 0), slope=1, color="0.6", lw=0.6)
    scatter.set(xlabel="Measured memorability", ylabel="Predicted", xlim=(0, 1), ylim=(0, 1))
    if len(groups) > 1:
        figure.legend(loc="outside lower center", ncols=4, markerscale=1.5)
    return figure


def _salience(chosen: pd.DataFrame, folder: Path, style: FigureStyle) -> Figure:
    count = len(chosen) // 2
    figure = _figure(style, 4 + 7.5 * count)
    panels = figure.subplots(count, 2, squeeze=False, sharey=True)
    maps = [dict(np.load(folder / f"{number + 1}.npz")) for number in chosen.index]
    scale = PowerNorm(0.5, vmin=0, vmax=max(found["combined"].max() for found in maps) or 1)
    for axes, found, row in zip(panels.T.flat, maps, chosen.to_dict("records"), strict=True):
        octaves = np.log2(found["frequencies"] / 1000)
        half = (octaves[1] - octaves[0]) / 2
        extent = (0, float(found["duration"]), octaves[0] - half, octaves[-1] + half)
        shades = "Greys" if style.palette == "grey" else "magma_r"
        image = axes.imshow(
            found["combined"].T, cmap=shades, norm=scale, origin="lower", aspect="auto", extent=extent
        )
        axes.set_yticks([-2, 0, 2], ["0.25", "1", "4"])
        axes.set_title(f"{_end_of(row['sound'], 36)}\n{row['measure']} {row['value']:.2f}", loc="left")
    figure.supxlabel("Time (s)")
    figure.supylabel("Frequency (kHz)")
    figure.colorbar(image, ax=panels, label="Salience", aspect=12 * count)
    return figure


def _labels(ambiguity: pd.DataFrame, style: FigureStyle) -> Figure:
    table, names = bubbles(ambiguity, style)
    width, height = np.ptp(table["x"]) + 6, np.ptp(table["y"]) + 4
    figure = Figure(
        figsize=(style.width, style.width * np.clip(height / width, 0.3, 0.9)), layout="constrained"
    )
    axes = figure.subplots()
    circles = [Circle((x, y), radius) for x, y, radius in table[["x", "y", "radius"]].to_numpy()]
    axes.add_collection(PatchCollection(circles, facecolors=list(table["colour"]), edgecolors="none"))
    for name in names:
        halo = [withStroke(linewidth=2.5, foreground="white")]
        axes.text(
            name["x"],
            name["y"],
            wrap(name["text"], 22, lines=2),
            color=name["colour"],
            ha="center",
            va="bottom",
            path_effects=halo,
        )
    left, bottom = table["x"].min() - 3, table["y"].min() - 1
    axes.set(xlim=(left, left + width), ylim=(bottom, bottom + height), aspect="equal")
    axes.set_axis_off()
    return figure


def _all(results: Results, maps: Path | None, style: FigureStyle) -> Iterator[tuple[str, str, str, Figure]]:
    if len(scores := results["scores"]):
        caption = "Dashed lines are the 10th and 90th percentiles, which part the three classes."
        yield "scores", "Distribution of scores", caption, _distribution(scores, style)
        figure = _ends(scores, ["memorability", "ci_low", "ci_high"], "Memorability", style)
        yield (
            "extremes",
            "Most and least memorable",
            f"Up to {EACH_END} sounds from each end, with 95% intervals.",
            figure,
        )
    if len(ranking := results["ranking"].dropna(subset="rank")):
        caption = (
            f"This ranking rests on {ranking['rests_on'].iloc[0]}. Up to {EACH_END} sounds from each end "
            "are shown."
        )
        if results.ranked_by == "salience":
            figure = _ends(ranking, ["salience"], "Total salience (not memorability)", style)
        else:
            figure = _ends(ranking, ["predicted", "low", "high"], "Predicted memorability", style)
            caption += " Lines are 95% intervals; an open dot is a sound unlike the training set."
        yield "ranking", "Sounds that have no score", caption, figure
    if len(results["models"]):
        caption = (
            "Left: means over fold seeds with 95% intervals; crosses are shuffled scores, and a dashed "
            "line, if any, is the ceiling that reliability sets. Right: each sound's out-of-sample "
            "prediction from all features."
        )
        yield "models", "How well the models predict", caption, _skill(results, style)
    if len(results["information"]):
        caption = f"Up to {MAX_FEATURES} features, in order of how far they exceed shuffled scores."
        yield "information", "What each feature tells", caption, _information(results["information"], style)
    if maps and len(chosen := pd.read_parquet(maps / "chosen.parquet")):
        caption = "The highest sounds are on the left and the lowest on the right, on one colour scale."
        yield "salience", "Salience maps side by side", caption, _salience(chosen, maps, style)
    if len(results["ambiguity"]):
        yield "labels", "Map of labels", CAPTION, _labels(results["ambiguity"], style)


def draw_figures(
    results: Results, folder: Path, *, maps: Path | None, style: FigureStyle
) -> Iterator[section.Figure]:
    """Save every figure in `folder`. `maps` holds whole salience maps, where there is audio."""
    folder.mkdir(parents=True, exist_ok=True)
    with styled(style):
        for stem, title, caption, figure in _all(results, maps, style):
            if results.synthetic:
                figure.suptitle(
                    f"Synthetic data: {', '.join(results.synthetic)}", size="medium", color="0.35"
                )
            save_figure(figure, folder / stem)
            yield section.Figure(stem=str(folder / stem), title=title, caption=caption)
