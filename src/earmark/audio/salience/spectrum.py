"""Step 1: the auditory spectrum, and pitch on the same axes. Both are frames × 128 channels.

Frame `i` covers 20 ms around (i + ½) × 10 ms. Sound is filtered in blocks, so time grows with its length
and working memory does not.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

Image = NDArray[np.float32]

RATE = 16_000
HOP = 160
FRAME_SECONDS = HOP / RATE
CHANNELS = 128
PER_OCTAVE = 24
QUALITY = 8.0

# Frames of sound needed before the first frame, for the slowest filter to settle, and after the last.
LEAD, TAIL = 24, 8
_BLOCK = 256
_KEPT = _BLOCK - LEAD - TAIL
_PITCH_WINDOW = 4 * HOP


def channel_frequency(channel: NDArray[np.floating] | NDArray[np.integer]) -> NDArray[np.float64]:
    """Centre frequency in Hz: 180 for channel 0, 7,040 for channel 127."""
    return np.asarray(440 * 2 ** ((channel - 31) / PER_OCTAVE), dtype=float)


def cochlear_response(
    frequency: NDArray[np.floating], centre: NDArray[np.floating]
) -> NDArray[np.complex128]:
    """Fourth-order gammatone filters of constant Q, faded out above 7.4 kHz, where resamplers differ."""
    fade = np.sin(np.pi / 2 * np.clip((RATE / 2 - frequency) / 600, 0, 1)) ** 2
    return np.asarray(fade / (1 + 1j * QUALITY * (frequency / centre - 1)) ** 4, dtype=complex)


@cache
def _octaves() -> list[tuple[slice, NDArray[np.complex64], Image]]:
    """Per octave: its channels, their filters and the next one up, and the frame's window as three hops.

    An octave keeps only the bins up to an octave above it, so its inverse transform is short.
    """
    octaves = []
    for below_top, stop in enumerate(range(CHANNELS, 0, -PER_OCTAVE)):
        start = max(stop - PER_OCTAVE, 0)
        per_hop = HOP >> max(below_top, 1)
        frequency = np.arange(_BLOCK * per_hop) / (_BLOCK * FRAME_SECONDS)
        centres = channel_frequency(np.arange(start, stop + 1)[:, None] - 0.5)
        filters = cochlear_response(frequency, centres) * (2 * per_hop / HOP)
        hops_from_centre = np.arange(3 * per_hop) / per_hop - 1.5
        window = np.cos(np.pi / 2 * np.clip(hops_from_centre, -1, 1)) ** 2 / per_hop
        octaves.append(
            (slice(start, stop), filters.astype(np.complex64), window.reshape(3, -1).T.astype(np.float32))
        )
    return octaves


def auditory_spectrum(sound: NDArray[np.float32], *, frames: int) -> Image:
    """Cochlear filters, hair cells, lateral inhibition and framing, after Yang, Wang & Shamma 1992.

    `sound` is at 16 kHz and starts `LEAD` frames early. Hair cells compress each filter's analytic output
    to z / √|z|; each channel is the rectified difference of two neighbours, averaged over a Hann window.
    """
    spectrum = np.empty((frames, CHANNELS), dtype=np.float32)
    for first in range(0, frames, _KEPT):
        count = min(_KEPT, frames - first)
        bins = fft.rfft(sound[first * HOP : (first + _BLOCK) * HOP], _BLOCK * HOP)
        for channels, filters, window in _octaves():
            per_hop = len(window)
            motion = fft.ifft(filters * bins[: filters.shape[1]], overwrite_x=True)
            motion = motion[:, (LEAD - 1) * per_hop : (LEAD + count + 1) * per_hop]
            motion *= 1 / np.sqrt(np.abs(motion) + np.float32(1e-20))
            hops = np.abs(motion[1:] - motion[:-1]).reshape(-1, count + 2, per_hop) @ window
            spectrum[first : first + count, channels] = (
                hops[:, :-2, 0] + hops[:, 1:-1, 1] + hops[:, 2:, 2]
            ).T
    return spectrum


@cache
def _pitch_transform() -> tuple[Image, Image]:
    """The audible band, and cosines that turn power into autocorrelation at five lags per channel."""
    frequency = fft.rfftfreq(_PITCH_WINDOW, 1 / RATE)
    band = np.abs(cochlear_response(frequency, np.clip(frequency, *channel_frequency(np.array([0, 127])))))
    phase_locking = 1 / (1 + (frequency / 2000) ** 4)
    lags = 1 / np.outer([1, 2, 3, 5, 7], channel_frequency(np.arange(CHANNELS))).ravel()
    cosines = (band**2 * phase_locking)[:, None] * np.cos(2 * np.pi * np.outer(frequency, lags))
    return (band**2).astype(np.float32), cosines.astype(np.float32)


def periodicity(sound: NDArray[np.float32], *, frames: int) -> Image:
    """From 0 to 1, how well 40 ms of `sound` repeats at each channel's period.

    What repeats at a half, third, fifth or seventh of that period is taken off, since a sound also repeats
    at multiples of its own period (Tolonen & Karjalainen 2000).
    """
    band, cosines = _pitch_transform()
    window = np.hanning(_PITCH_WINDOW).astype(np.float32)
    pieces = sliding_window_view(sound[LEAD * HOP + (HOP - _PITCH_WINDOW) // 2 :], _PITCH_WINDOW)[::HOP][
        :frames
    ]
    strength = np.empty((frames, CHANNELS), dtype=np.float32)
    for first in range(0, frames, _BLOCK):
        power = np.abs(fft.rfft(pieces[first : first + _BLOCK] * window)) ** 2
        correlation = (power @ cosines / (power @ band + 1e-20)[:, None]).reshape(len(power), -1, CHANNELS)
        strength[first : first + _BLOCK] = correlation[:, 0] - correlation[:, 1:].max(axis=1, initial=0)
    return np.maximum(strength, 0)
