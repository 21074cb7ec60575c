"""How wide each cloud is: by model and prompt, and by model."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from earmark.expressive_range.cloud import BLOCK, Cloud, mean_spread, vendi_at, vendi_score
from earmark.expressive_range.space import Row, Space, table

_WIDTH = "spread ci_low ci_high vendi vendi_low vendi_high vendi_matched matched_n"
_NOTES = {
    0: "No clip has this attribute.",
    1: "One clip has no spread; models.csv pools the prompts.",
    2: "Two clips give no interval.",
}


def _matched_size(clouds: Iterable[Cloud]) -> int:
    return min((min(cloud.n, BLOCK) for cloud in clouds if cloud.n > 1), default=2)


def _width(cloud: Cloud | None, space: Space, matched: int) -> Row:
    n = cloud.n if cloud else 0
    if cloud is None or n < 2:
        return {"n": n, "note": _NOTES[n]}
    low, high = cloud.spread.positive_interval()
    vendi = vendi_score(cloud.vectors[:BLOCK], width=space.vendi_width)
    vendi_low, vendi_high = np.clip(vendi.positive_interval(), 1, min(n, BLOCK))
    whole = matched == min(n, BLOCK)
    return {
        "n": n,
        "spread": cloud.spread.value,
        "ci_low": low,
        "ci_high": high,
        "vendi": vendi.value,
        "vendi_low": vendi_low,
        "vendi_high": vendi_high,
        "vendi_matched": vendi.value if whole else vendi_at(cloud, matched, width=space.vendi_width),
        "matched_n": matched,
        "note": "The clips are alike." if cloud.spread.value <= space.resolution else _NOTES.get(n),
    }


def spread_table(spaces: Sequence[Space], clips: pd.DataFrame) -> pd.DataFrame:
    """A row for every attribute, model and prompt of `clips`, also where no clip was usable."""
    cells = clips[["model", "prompt"]].drop_duplicates().to_numpy()

    def rows(space: Space) -> Iterator[Row]:
        matched = _matched_size(cloud for prompts in space.cells.values() for cloud in prompts.values())
        for model, prompt in cells:
            cloud = space.cells.get(model, {}).get(prompt)
            yield {"attribute": space.name, "model": model, "prompt": prompt} | _width(cloud, space, matched)

    every = (row for space in spaces for row in rows(space))
    return table(every, text="attribute model prompt note", numbers=f"n {_WIDTH}")


def model_table(spaces: Sequence[Space], clips: pd.DataFrame) -> pd.DataFrame:
    """Each model's spread pooled over its prompts, and its mean spread `within` a prompt."""

    def rows(space: Space) -> Iterator[Row]:
        matched = _matched_size(space.models.values())
        for model in clips["model"].unique():
            cells = list(space.cells.get(model, {}).values())
            within = mean_spread(cells)
            low, high = within.positive_interval()
            yield (
                {"attribute": space.name, "model": model, "prompts": len(cells)}
                | _width(space.models.get(model), space, matched)
                | {"within": within.value, "within_low": low, "within_high": high}
            )

    every = (row for space in spaces for row in rows(space))
    numbers = f"prompts n {_WIDTH} within within_low within_high"
    return table(every, text="attribute model note", numbers=numbers)
