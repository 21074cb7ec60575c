"""The results of one expressive-range analysis, as the figures and findings read them."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd


class Results:
    def __init__(self, tables: dict[str, pd.DataFrame], summary: dict[str, Any]) -> None:
        self.tables = tables
        self.summary = summary
        self.baseline: str | None = summary["basis"]["statistics"]["baseline_prompt"]
        clips = tables["measures"]
        self.models: list[str] = clips["model"].unique().tolist()
        self.prompts: list[str] = sorted(clips["prompt"].unique(), key=lambda prompt: prompt != self.baseline)
        self.attributes: list[str] = tables["models"]["attribute"].unique().tolist()
        self.units: dict[str, str] = tables["axes"].set_index("attribute")["unit"].fillna("").to_dict()
        self.recordings = (
            "reference clips (synthetic)" if summary["synthetic_reference"] else "real recordings"
        )

    @classmethod
    def read(cls, tables: Iterable[str], summary: str) -> "Results":
        return cls({Path(t).stem: pd.read_parquet(t) for t in tables}, json.loads(Path(summary).read_bytes()))

    def __getitem__(self, table: str) -> pd.DataFrame:
        return self.tables[table]

    def label(self, model: str) -> str:
        marked = model in self.summary["synthetic"] and "synthetic" not in model.casefold()
        return f"{model} (synthetic)" if marked else model
