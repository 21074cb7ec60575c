"""The table that compares generated clips with real recordings."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from earmark.expressive_range.cloud import Cloud
from earmark.expressive_range.distances import NEIGHBOURS, Recordings
from earmark.expressive_range.space import Row, Space, table

_COVERAGE = ["coverage", "coverage_low", "coverage_high", "coverage_expected"]


def _compare(recordings: Recordings | None, cloud: Cloud) -> Row:
    if recordings is None or cloud.n < 2:
        return {"note": "Needs at least two clips and two recordings with this attribute."}
    fad, corrected = recordings.frechet(cloud.vectors)
    kad = recordings.kernel(cloud.vectors)
    fad_value, fad_low, fad_high = np.maximum([corrected.value, *corrected.interval()], 0)
    notes = {
        "FAD is inflated by so few clips and cannot be corrected; prefer KAD.": np.isnan(corrected.value),
        "Most recordings are identical, so KAD has no scale.": np.isnan(kad.value),
        f"Coverage needs more than {NEIGHBOURS} recordings.": len(recordings.vectors) <= NEIGHBOURS,
    }
    return {
        "fad": fad,
        "fad_corrected": fad_value,
        "fad_low": fad_low,
        "fad_high": fad_high,
        **dict(zip(["kad", "kad_low", "kad_high"], [kad.value, *kad.interval()], strict=True)),
        **dict(zip(_COVERAGE, recordings.coverage(cloud.vectors), strict=True)),
        "note": " ".join(note for note, applies in notes.items() if applies) or None,
    }


def _rows(space: Space, real: Space) -> Iterator[Row]:
    for key, reference in (real.clouds() | real.clouds("prompt")).items():
        prompt = key[0] if key else None
        if prompt is None:
            clouds = space.models
        else:
            clouds = {model: cells[prompt] for model, cells in space.cells.items() if prompt in cells}
        recordings = Recordings(reference.vectors) if clouds and reference.n > 1 else None
        for model, cloud in clouds.items():
            row = {"attribute": space.name, "model": model, "prompt": prompt}
            yield row | {"n": cloud.n, "reference_n": reference.n} | _compare(recordings, cloud)


def reference_table(spaces: Sequence[Space], real: Sequence[Space]) -> pd.DataFrame:
    """Each model against all the recordings (no prompt), and each prompt against those of the same name."""
    return table(
        (row for pair in zip(spaces, real, strict=True) for row in _rows(*pair)),
        text="attribute model prompt note",
        numbers="n reference_n fad fad_corrected fad_low fad_high kad kad_low kad_high "
        + " ".join(_COVERAGE),
    )
