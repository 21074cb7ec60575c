"""The openings that the report draws and plays."""

import pandas as pd

from earmark.report.melodies.names import Tables, readable

EXCERPT_SECONDS = 20


def by_typicality(tables: Tables) -> pd.DataFrame:
    """The melodies class by class, each from the most typical in coding 1 to the least."""
    typical = tables["typicality"].query("coding == 1").set_index("melody")["typicality"].astype(float)
    melodies = readable(tables)
    melodies = melodies.assign(
        typicality=melodies["melody"].map(typical), order=melodies["class"].factorize()[0]
    )
    return melodies.sort_values(["order", "typicality"], ascending=[True, False])


def opening(tables: Tables, melody: str) -> pd.DataFrame:
    notes = tables["notes"]
    own = notes[(notes["melody"] == melody) & (notes["onset"] < EXCERPT_SECONDS)]
    return own.assign(duration=own["duration"].clip(upper=EXCERPT_SECONDS - own["onset"]))
