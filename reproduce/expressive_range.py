"""Expressive range on public clips. The study's own clips are not public, so it has no figures to match."""

import json
from pathlib import Path

import pandas as pd


def _timbre(study: Path, name: str, table: str) -> pd.DataFrame:
    whole = pd.read_parquet(study / "results/range" / name / "data" / f"{table}.parquet")
    return whole[whole["attribute"] == "timbre"]


def _decibels(row: pd.Series, column: str) -> str:
    return f"{row[column]:.1f} dB [{row['ci_low']:.1f}, {row['ci_high']:.1f}]"


def rows(study: Path) -> list[tuple[str, str, str]]:
    summary = json.loads((study / "results/range/generated/summary.json").read_bytes())
    found = [("Generators' shared bandwidth", f"{summary['basis']['features']['bandwidth']} Hz")]
    for _, row in _timbre(study, "generated", "models").iterrows():
        found.append((f"Timbre spread over 30 prompts: {row['model']}", _decibels(row, "spread")))
    for table, column, what in [("spread", "spread", "spread"), ("shifts", "shift", "shift from Rain")]:
        for _, row in _timbre(study, "esc10", table).iterrows():
            found.append((f"ESC-10 timbre {what}: {row['prompt']}", _decibels(row, column)))
    return [(figure, "", ours) for figure, ours in found]
