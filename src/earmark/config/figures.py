"""The style of all figures."""

from typing import Literal

from pydantic import Field

from earmark.config.base import Settings


class FigureStyle(Settings):
    font: str = Field(
        "DejaVu Sans", description="Font family; it must be installed where the figures are drawn."
    )
    font_size: float = Field(8, ge=4, le=24, description="Size of labels, in points.")
    width: float = Field(7.0, ge=3, le=30, description="Width of a full-page figure, in inches.")
    dpi: int = Field(
        200, ge=50, le=1200, description="Resolution of PNG files and of pictures inside others."
    )
    palette: Literal["colour-blind", "grey"] = Field(
        "colour-blind", description="Colours that tell groups apart."
    )
