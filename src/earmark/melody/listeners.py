"""People's recognition scores for the melodies."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from earmark.cells import fold
from earmark.errors import UserError, suggest
from earmark.tables import read_table, to_numbers


def _spellings(name: str) -> list[str]:
    """From the most exact: as it is, folded, without a suffix, and the file's stem alone."""
    path = fold(name.replace("\\", "/"))
    stem = path.rpartition(".")[0] if Path(path).suffix[1:2].isalpha() and "#" not in path else path
    return [name, path, stem, stem.rpartition("/")[2].rpartition("#")[2]]


def read_scores(path: Path) -> pd.DataFrame:
    """The rows that have a score, by line number, from a table with the columns melody and score."""
    rows = read_table(path, expect=["melody", "score"])
    if "melody" not in rows or "score" not in rows:
        raise UserError(f"{path} needs the columns 'melody' and 'score', but has: {', '.join(rows.columns)}.")
    rows = rows[rows["score"].notna() & ~rows["score"].str.casefold().isin(["na", "n/a", "nan"])]
    scores = to_numbers(rows["score"])
    if not (good := np.isfinite(scores)).all():
        line = rows.index[~good][0]
        raise UserError(f"{path}, line {line}: '{rows['score'][line]}' is not a number. Correct or clear it.")
    if rows.empty:
        raise UserError(f"{path} has no scores. Add a row for each melody.")
    return rows.assign(score=scores)


def read_listeners(path: Path, melodies: Sequence[str]) -> "pd.Series[float]":
    """The mean score of each melody that has any.

    A melody goes by its id, with any suffix or none, or by its file's name alone where that is unique.
    """
    rows = read_scores(path)
    known: dict[tuple[int, str], list[str]] = defaultdict(list)
    for melody in melodies:
        for spelling in enumerate(_spellings(melody)):
            known[spelling].append(melody)
    meant = {}
    for line, name in rows["melody"].fillna("").drop_duplicates().items():
        # A name with a folder must match that folder too.
        spellings = list(enumerate(_spellings(name)))[: 3 if "/" in name.replace("\\", "/") else 4]
        found = next((known[spelling] for spelling in spellings if spelling in known), [])
        if len(found) != 1:
            cause = "could be several melodies" if found else "is not one of the melodies"
            raise UserError(f"{path}, line {line}: '{name}' {cause}. {suggest(name, found or melodies)}")
        meant[name] = found[0]
    return rows["score"].groupby(rows["melody"].map(meant)).mean()
