"""Numbers, names and lists as the findings put them."""

import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

MOST_NAMED = 3

Row = dict[Any, Any]


def number(value: float) -> str:
    return np.format_float_positional(round(value, 6), precision=3, fractional=False, trim="-").replace(
        "-", "−"
    )


def quoted(prompt: str) -> str:
    return f"'{textwrap.shorten(prompt, 80, placeholder='…')}'"


def listed(items: Iterable[str], most: int = MOST_NAMED, *, last: str = "and") -> str:
    names = list(items)
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def records(table: pd.DataFrame) -> list[Row]:
    return table.to_dict("records")


def estimate(row: Row, value: str, unit: str = "") -> str:
    prefix = value if f"{value}_low" in row else "ci"
    low, high = row[f"{prefix}_low"], row[f"{prefix}_high"]
    text = f"{number(row[value])} {unit}".strip()
    return text if pd.isna(low) else f"{text} [{number(low)}, {number(high)}]"


def tested(table: pd.DataFrame, say: Callable[[str, pd.DataFrame], str], nothing: str) -> str:
    """A sentence for each attribute with significant rows, and one for all those that have none."""
    sentences, without = [], []
    for attribute, tests in table.dropna(subset="significant").groupby("attribute", sort=False):
        if tests["significant"].any():
            sentences.append(f"In {attribute}, {say(str(attribute), tests[tests['significant']])}.")
        else:
            without.append(str(attribute))
    return " ".join([*sentences, *([f"{nothing} in {listed(without, 9, last='or')}."] if without else [])])


def both_ways(
    found: pd.DataFrame, lower: pd.Series, words: tuple[str, str], say: Callable[[pd.DataFrame], str]
) -> str:
    sides = (found[lower], found[~lower][::-1])
    return "; ".join(f"{word} {say(side)}" for word, side in zip(words, sides, strict=True) if len(side))
