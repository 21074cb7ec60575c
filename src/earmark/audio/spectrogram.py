"""Small spectrogram pictures to look at, not to measure. All share one frequency axis."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

WIDTH, HEIGHT = 384, 160
TOP_HERTZ = 16_000
RANGE_DB = 70
WINDOW_SECONDS = 0.032

# Black through purple and orange to cream. It only gets lighter, so it needs no colour vision.
_STOPS = np.array([(0, 0, 4), (81, 18, 124), (183, 55, 121), (252, 137, 97), (252, 253, 191)])
_COLOURS = np.stack([np.interp(np.linspace(0, 4, 256), range(5), stops) for stops in _STOPS.T], axis=1)

_TOP_MEL = np.log1p(TOP_HERTZ / 700)
FREQUENCY_TICKS = {f"{khz:g}": float(np.log1p(khz / 0.7) / _TOP_MEL) for khz in (0, 0.5, 1, 2, 4, 8, 16)}
"""Where each number of kHz lies on the mel axis, from 0 at the bottom to 1 at the top."""


def _rows(size: int, sample_rate: int) -> NDArray[np.float32]:
    """Weights that average FFT bins into the picture's rows, top first. Rows past Nyquist get none."""
    centres = 700 * np.expm1((np.arange(HEIGHT)[::-1] + 0.5) / HEIGHT * _TOP_MEL)
    reach = np.maximum(-np.gradient(centres), sample_rate / size)
    weights = np.maximum(0, 1 - np.abs(np.fft.rfftfreq(size, 1 / sample_rate)[:, None] - centres) / reach)
    return np.asarray(weights * (sample_rate / size / reach), dtype=np.float32)


def spectrogram_picture(samples: NDArray[np.float32], *, sample_rate: int) -> Image.Image:
    """The whole clip from left to right, over the 70 dB below its own loudest point."""
    size = 1 << max(1, round(np.log2(WINDOW_SECONDS * sample_rate)))
    # A column of a long clip sums overlapping frames, so that no click falls between two of them.
    per_column = -(-2 * len(samples) // (WIDTH * size))
    centres = ((np.arange(WIDTH * per_column) + 0.5) / (WIDTH * per_column) * len(samples)).astype(int)
    frames = sliding_window_view(np.pad(samples - samples.mean(), size // 2), size)
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    power = np.zeros((WIDTH, size // 2 + 1), dtype=np.float32)
    for offset in range(per_column):
        power += np.abs(np.fft.rfft(frames[centres[offset::per_column]] * window)) ** 2
    decibels = 10 * np.log10((power @ _rows(size, sample_rate)).T + 1e-30)
    shades = np.clip(1 + (decibels - decibels.max()) / RANGE_DB, 0, 1)
    return Image.fromarray(_COLOURS.astype(np.uint8)[(255 * shades).astype(np.uint8)])
