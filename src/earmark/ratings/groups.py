"""What the table of groups (group, reference, synthetic, model, temperature, style) adds to results."""

from collections.abc import Mapping

import pandas as pd

_NAMING_GROUPS = ["group", "reference", "other_group"]
_ONE_ROW_PER_GROUP = {"ranking", "irc_summary"}


def reference_of(groups: pd.DataFrame) -> str:
    return str(groups.loc[groups["reference"], "group"].iloc[0])


def described(tables: Mapping[str, pd.DataFrame], groups: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Mark the rows that rest on synthetic data, and give the summaries each group's model settings."""
    synthetic = list(groups.loc[groups["synthetic"], "group"])
    models = groups.set_index("group")[["model", "temperature", "style"]]
    return {
        name: (table.join(models, on="group") if name in _ONE_ROW_PER_GROUP else table).assign(
            synthetic=table.filter(_NAMING_GROUPS).isin(synthetic).any(axis=1)
        )
        for name, table in tables.items()
    }
