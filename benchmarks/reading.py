"""A million synthetic ratings, read and checked, beside pandas reading the same file with no checks."""

import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from timing import compare, timed

from earmark.config.rating_files import FileGroup
from earmark.ratings.reading.group import read_group

RATERS, STIMULI, SCALES = 2000, 25, 20
KEYS = ["rater", "stimulus", "scale"]


def synthetic_ratings() -> pd.DataFrame:
    """In the order of a real study, where each rater gets the trials shuffled."""
    random = np.random.default_rng(0)
    counts = zip(KEYS, (RATERS, STIMULI, SCALES), strict=True)
    names = [[f"{key}{number:04}" for number in range(count)] for key, count in counts]
    table = pd.MultiIndex.from_product(names, names=KEYS).to_frame(index=False)
    table["rating"] = random.integers(1, 6, len(table))
    return table.take(random.permuted(np.arange(len(table)).reshape(RATERS, -1), axis=1).ravel())


def measure(layout: str, table: pd.DataFrame, truth: pd.DataFrame, **settings: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ratings.csv"
        table.to_csv(path, index=False)
        group = FileGroup.model_validate({"file": str(path), **settings})
        theirs, _ = timed(lambda: pd.read_csv(path), repeats=5)
        ours, read = timed(lambda: read_group(group, range=(1, 5)), repeats=5)
    same = (read.ratings.astype(dict.fromkeys(KEYS, "str")) == truth).all(axis=1).sum()
    compare(
        f"Reading and checking {len(truth):,} ratings, {layout}",
        ours=ours,
        peer="pandas.read_csv, one thread each",
        theirs=theirs,
        target=1 / 3,
        agreement=f"{same:,} equal to those written",
    )


def main() -> None:
    # From 3.1 pandas spreads a large file over the cores. Earmark's jobs have one thread each.
    with suppress(pd.errors.OptionError):
        pd.set_option("mode.max_threads", 1)
    long = synthetic_ratings()
    truth = long.sort_values(KEYS, ignore_index=True)
    measure("a row per rating", long, truth)
    per_scale = long.pivot(index=KEYS[:2], columns="scale", values="rating")
    measure("a column per scale", per_scale.reset_index(), truth, scales=list(per_scale))
    wide = long.pivot(index="rater", columns=KEYS[1:], values="rating")
    wide.columns = wide.columns.map("_".join)
    measure("a row per rater", wide.reset_index(), truth, wide="(?P<stimulus>.+)_(?P<scale>.+)")


if __name__ == "__main__":
    main()
