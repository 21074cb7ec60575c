"""The whole of `config/config.yaml`."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from earmark.config.base import Name, Settings
from earmark.config.clips import ClipSet
from earmark.config.figures import FigureStyle
from earmark.config.range import RangeAnalysis
from earmark.config.ratings import RatingsAnalysis
from earmark.config.salience import SalienceAnalysis
from earmark.config.tagging import TaggingAnalysis
from earmark.errors import suggest

CONFIG = Path("config/config.yaml")


class Study(Settings):
    title: str = Field("Earmark report", description="The report's heading.")
    seed: int = Field(0, ge=0, description="Fixes every shuffle and bootstrap.")
    figures: FigureStyle = Field(default_factory=FigureStyle, description="The style of all figures.")
    ratings: dict[Name, RatingsAnalysis] = Field({}, description="Comparisons of groups of raters.")
    clips: dict[Name, ClipSet] = Field({}, description="Sets of sound clips, which other analyses name.")
    range: dict[Name, RangeAnalysis] = Field({}, description="Expressive-range analyses.")
    salience: dict[Name, SalienceAnalysis] = Field({}, description="Salience maps.")
    tagging: dict[Name, TaggingAnalysis] = Field({}, description="What is making each sound.")

    @field_validator("ratings", "clips", "range", "salience", "tagging", mode="before")
    @classmethod
    def _empty_section(cls, section: Any) -> Any:
        return {} if section is None else section

    @model_validator(mode="after")
    def _clip_sets_exist(self) -> Self:
        wanted = {f"range.{name}.clips": analysis.clips for name, analysis in self.range.items()}
        wanted |= {f"salience.{name}.clips": analysis.clips for name, analysis in self.salience.items()}
        problems = [
            f"{key}: there is no clip set '{name}' under 'clips'. {suggest(name, self.clips)}"
            for key, name in wanted.items()
            if name not in self.clips
        ]
        if problems:
            raise ValueError(" ".join(problems))
        return self
