"""Tables in a reply: which column holds which label, and what a row says under each."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from earmark.llm.parsing.tokens import FOREIGN, Token, only, shape

_DELIMITERS = "|\t;,"

Cell = list[Token]


def split_cells(tokens: Sequence[Token]) -> tuple[str, list[Cell]]:
    """A line's delimiter (empty if it has none) and its cells."""
    delimiter = next((mark for mark in _DELIMITERS if mark in shape(tokens)), "")
    cells: list[Cell] = [[]]
    for token in tokens:
        if token.kind == delimiter:
            cells.append([])
        elif token.kind != "\t":
            cells[-1].append(token)
    if delimiter == "|":
        cells = cells[not cells[0] : len(cells) - (not cells[-1])]
    return delimiter, cells


def label_of(cell: Cell, axis: str) -> str | None:
    """The scale (`axis` S) or level (L) that a cell names, if it names just one."""
    # "Low tessitura" names a level, while "woody tone" or "not woody" need not name a scale.
    labels = only(cell, "SL") or only(cell[:1], "l")
    return labels[0].text if shape(labels).upper() == axis and not only(cell, "NH") else None


def rating_of(cell: Cell) -> float | None:
    """The rating in a cell: NaN if it is blank, and None if it is anything but one rating."""
    ratings = only(cell, "NH")
    if shape(ratings) == "N":
        return ratings[0].value
    return None if re.search(r"\w", shape(cell)) else math.nan


@dataclass
class Header:
    delimiter: str
    cells: list[Cell]
    axis: str
    """Whether the columns are scales (S) or levels (L)."""

    @property
    def labels(self) -> list[str | None]:
        return [label_of(cell, self.axis) for cell in self.cells]

    @property
    def has_other_columns(self) -> bool:
        """Whether, apart from the corner, a column holds something else, such as a mean."""
        return any(cell and not label for cell, label in list(zip(self.cells, self.labels, strict=True))[1:])

    def fit(self, cells: list[Cell]) -> tuple[list[Cell], dict[str, Cell]] | None:
        """A row's cells before the first labelled column, and its cell under each label."""
        heads = list(zip(self.cells, self.labels, strict=True))
        # Tabs are also used as padding, which leaves empty cells that are no columns.
        for columns, row in ((heads, cells), ([head for head in heads if head[0]], [c for c in cells if c])):
            if len(columns) != len(row):
                continue
            first = next(place for place, (_, label) in enumerate(columns) if label)
            pairs = list(zip(columns, row, strict=True))
            under = {label: cell for (_, label), cell in pairs if label}
            astray = any(only(cell, "NH") and not head for (head, _), cell in pairs[1:])
            # A label ahead of a cell's rating shows that the row is laid out in some other way.
            misplaced = any(re.match("[^NH]*[SLI]", shape(cell)) for cell in under.values())
            if not (astray or misplaced or (first == 0 and re.match("[^NH]*[wsl]", shape(row[0])))):
                return row[:first], under
        return None


def read_header(tokens: Sequence[Token], *, levels: int) -> Header | None:
    """The header that a line without ratings is, if it is one."""
    delimiter, cells = split_cells(tokens)
    for axis in "LS":
        header = Header(delimiter, cells, axis)
        names = [label for label in header.labels if label]
        # Prose has commas too, so there a header must name every level and nothing else in those cells.
        if delimiter != "|" and any(FOREIGN.search(shape(c)) for c in cells if label_of(c, axis)):
            continue
        fewest = 2 if axis == "S" else 1 if delimiter == "|" else max(levels, 2)
        # A lone label in the first cell opens a block of rows.
        is_heading = len(names) == 1 and header.labels[0]
        if len(set(names)) == len(names) >= fewest and not is_heading:
            return header
    return None


def looks_like_header(tokens: Sequence[Token], *, columns: int) -> bool:
    """Whether a line has a title for each of so many columns, whatever the titles say."""
    delimiter, cells = split_cells(tokens)
    titles = [cell for cell in cells if re.search("[wslnSL]", shape(cell))]
    short = all(len(cell) <= 3 and not only(cell, ".:") for cell in cells)
    return len(titles) >= columns > 1 and (short or delimiter == "|")
