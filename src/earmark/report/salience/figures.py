"""Pictures of single clips' salience maps, and overviews of a set."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from earmark.config.figures import FigureStyle
from earmark.progress import progress
from earmark.report import section
from earmark.report.salience.section import MEASURES, marked
from earmark.report.style import PALETTES, save_figure, wrap

FEATURES = ["intensity", "frequency_contrast", "temporal_contrast", "orientation", "pitch"]
MAX_COLUMNS = 500
MAX_GROUPS = 30
TICKS_KHZ = np.array([0.25, 1, 4])


def _show(axes: Axes, image: NDArray[Any], maps: Mapping[str, Any], **colours: Any) -> AxesImage:
    # A long clip has more frames than pixels. Taking maxima keeps its brief events in view.
    starts = np.unique(np.linspace(0, len(image), MAX_COLUMNS, endpoint=False).astype(int))
    octaves = np.log2(maps["frequencies"])
    half_band = (octaves[1] - octaves[0]) / 2
    axes.set_yticks(np.log2(1000 * TICKS_KHZ), [f"{tick:g}" for tick in TICKS_KHZ])
    axes.spines[:].set_visible(True)
    return axes.imshow(
        np.maximum.reduceat(image, starts).T,
        extent=(0, float(maps["duration"]), octaves[0] - half_band, octaves[-1] + half_band),
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        **colours,
    )


def clip_figure(maps: Mapping[str, Any], *, title: str, highest_peak: float, style: FigureStyle) -> Figure:
    """Spectrum, combined map and time curve on the left; the five features on the right."""
    width, height = style.width, max(0.66 * style.width, 36 * style.font_size / 72)
    # Margins in units of the font's size: a layout engine would double the cost of each picture.
    across, up = style.font_size / 72 / width, style.font_size / 72 / height
    figure = Figure(figsize=(width, height))
    figure.suptitle(title, fontsize="medium", y=1 - 0.6 * up)
    ends: dict[str, Any] = {"bottom": 4 * up, "top": 1 - 5 * up}
    spectrum, combined, curve = figure.subplots(
        3, sharex=True, gridspec_kw=ends | {"left": 5.5 * across, "right": 0.55, "hspace": 0.3}
    )
    features = figure.subplots(
        len(FEATURES),
        sharex=True,
        gridspec_kw=ends | {"left": 0.55 + 4.5 * across, "right": 1 - 7.5 * across, "hspace": 0.45},
    )
    scale = figure.add_axes((1 - 6.5 * across, ends["bottom"], across, ends["top"] - ends["bottom"]))
    strongest = max(maps[feature].max() for feature in FEATURES)
    shades = {
        "cmap": "Greys" if style.palette == "grey" else "Reds",
        "norm": PowerNorm(0.5, vmin=0, vmax=strongest or 1),
    }
    _show(spectrum, maps["spectrum"], maps, cmap="Greys", vmin=0)
    spectrum.set_title("Auditory spectrum", loc="left")
    image = _show(combined, maps["combined"], maps, **shades)
    combined.set_title("Combined salience", loc="left")
    for axes in (spectrum, combined):
        axes.set_ylabel("Frequency (kHz)")
    for axes, feature in zip(features, FEATURES, strict=True):
        _show(axes, maps[feature], maps, **shades)
        axes.set_title(feature.replace("_", " ").capitalize(), loc="left", pad=3)
    figure.colorbar(image, cax=scale, label="Salience")
    heights = maps["combined"].sum(axis=1)
    curve.plot(
        maps["times"],
        heights,
        color=PALETTES[style.palette][0],
        lw=1,
        marker="o",
        ms=3,
        markevery=[heights.argmax()],
    )
    curve.set(ylim=(0, 1.05 * highest_peak or 1), ylabel="Salience", xlabel="Time (s)")
    curve.set_title("Summed over frequency", loc="left")
    features[-1].set_xlabel("Time (s)")
    return figure


def overview_figure(ranking: pd.DataFrame, *, column: str, by: str, style: FigureStyle) -> Figure:
    """A row of clips for each model or prompt, in the order of their medians."""
    groups = sorted(ranking.groupby(column), key=lambda group: -group[1][by].median())
    if len(groups) > MAX_GROUPS:
        groups = groups[: MAX_GROUPS // 2] + groups[-MAX_GROUPS // 2 :]
    labels = [
        marked(wrap(str(name), 45, lines=2), clips["synthetic"].any()) + f" (n = {len(clips):,})"
        for name, clips in groups
    ]
    height = (7 + 2.8 * len(groups)) * style.font_size / 72
    figure = Figure(figsize=(style.width, height), layout="constrained")
    axes = figure.subplots()
    for row, (_, clips) in enumerate(groups):
        # Steps of the golden ratio spread the dots evenly, with no seed.
        offsets = 0.5 * ((0.5 + 0.618 * np.arange(len(clips))) % 1 - 0.5)
        colour = PALETTES[style.palette][0]
        axes.plot(clips[by], row + offsets, "o", ms=3, mew=0, alpha=0.6, color=colour, clip_on=False)
        axes.vlines(clips[by].median(), row - 0.38, row + 0.38, color="black", lw=1.2, zorder=3)
    axes.set_yticks(range(len(groups)), labels)
    axes.set(ylim=(len(groups) - 0.4, -0.6), xlim=(0, None), xlabel=MEASURES[by].capitalize())
    axes.grid(axis="x", color="0.9", lw=0.5)
    return figure


def draw_overviews(
    ranking: pd.DataFrame, *, by: str, style: FigureStyle, folder: Path
) -> Iterator[section.Figure]:
    """One overview for each of model and prompt that varies; where neither does, one of the whole set."""
    if len(ranking) < 2:
        return
    for column in [column for column in ("model", "prompt") if ranking[column].nunique() > 1] or ["model"]:
        stem = folder / f"by_{column}"
        save_figure(overview_figure(ranking, column=column, by=by, style=style), stem)
        caption = f"Each dot is one clip's {MEASURES[by]}; the bar is the median."
        if (count := ranking[column].nunique()) > MAX_GROUPS:
            caption += f" Of {count:,} {column}s, the {MAX_GROUPS // 2} highest and lowest are shown."
        yield section.Figure(stem=str(stem), title=f"Salience by {column}", caption=caption)


def draw_clips(
    ranking: pd.DataFrame, *, maps: Path, by: str, style: FigureStyle, folder: Path
) -> Iterator[section.Figure]:
    """A picture for each `N.npz` in `maps`, where N counts the rows of `ranking` from 1."""
    files = sorted(maps.glob("*.npz"), key=lambda file: int(file.stem))
    shown = ranking.iloc[[int(file.stem) - 1 for file in files]]
    for file, (_, clip) in progress(
        zip(files, shown.iterrows(), strict=True), total=len(files), label="pictures"
    ):
        stem = folder / f"clip_{file.stem}"
        title = marked(wrap(clip["clip"], 90, lines=2), clip["synthetic"])
        with np.load(file) as arrays:
            picture = clip_figure(dict(arrays), title=title, highest_peak=shown["peak"].max(), style=style)
        save_figure(picture, stem)
        yield section.Figure(
            stem=str(stem),
            title=f"Rank {clip['rank']:,} of {len(ranking):,}: {marked(clip['clip'], clip['synthetic'])}",
            caption=f"Model: {clip['model']}. Prompt: {clip['prompt'].rstrip('.')}. "
            f"{MEASURES[by].capitalize()}: {clip[by]:.3g}. The maps share this clip's colour scale; "
            "the curve's axis is the same in every picture.",
            audio=str(file.with_suffix(".mp3")),
        )
