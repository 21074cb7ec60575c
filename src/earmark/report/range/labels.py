"""What the figures of a range analysis share."""

from matplotlib.figure import Figure

from earmark.report.range.results import Results

MOST_PANELS = 24


def add_title(figure: Figure, title: str, results: Results) -> None:
    """Give a figure its title, which says so if any clips are synthetic."""
    synthetic = len(results.summary["synthetic"])
    mark = " (synthetic clips)" if synthetic == len(results.models) else " (some clips are synthetic)"
    figure.suptitle(title + (mark if synthetic else ""))
