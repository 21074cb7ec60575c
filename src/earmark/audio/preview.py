"""Compact copies of clips, for the report."""

from io import BytesIO
from pathlib import Path

import numpy as np
import soundfile

from earmark.audio.decode import Clip, resample

# Those of MP3's rates that are worth their size.
_RATES = (16_000, 22_050, 24_000, 32_000)


def preview_bytes(clip: Clip) -> bytes:
    """A mono MP3, which every browser plays. It keeps the clip's level, unless that would clip."""
    rate = next((rate for rate in _RATES if rate >= clip.sample_rate), _RATES[-1])
    samples = resample(clip.samples, sample_rate=clip.sample_rate, target=rate)
    samples = samples / np.abs(samples).max(initial=1.0)
    encoded = BytesIO()
    soundfile.write(encoded, samples, rate, format="MP3", bitrate_mode="VARIABLE", compression_level=0.6)
    return encoded.getvalue()


def write_preview(clip: Clip, path: Path) -> None:
    """Write `preview_bytes` to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(preview_bytes(clip))
