"""Step 4: neighbours compete, so a lone peak grows and a crowd of like peaks fades (Itti & Koch 2001)."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from earmark.audio.salience.filtering import Taps, along_frequency, along_time, unit_sum
from earmark.audio.salience.spectrum import FRAME_SECONDS, Image
from earmark.config.salience import SalienceSettings

# Reach to each side, and standard deviation, in seconds.
EXCITATION, INHIBITION = (0.1, 0.1), (0.3, 0.15)
INHIBITED_CHANNELS = 5
THRESHOLD_SHARE, THRESHOLD_SECONDS = 0.02, 3.0

# The contrast at scale 2 that maps to ½. It falls by √2 per scale, as averaging evens out noise.
HALF_RESPONSE = {
    "intensity": 0.3,
    "frequency_contrast": 0.07,
    "temporal_contrast": 0.5,
    "orientation": 0.15,
    "pitch": 0.15,
}


def cell_seconds(scale: int) -> float:
    return FRAME_SECONDS * (1 << (scale - 1))


def to_shared_range(contrasts: Image, *, feature: str, scale: int) -> Image:
    """Scale to [0, 1] by x³ / (1 + x³). Dividing by a map's own maximum would raise mere noise to 1."""
    relative = contrasts * (2 ** (scale / 2 - 1) / HALF_RESPONSE[feature])
    # Its cube would be subnormal, which is slow to compute with.
    relative[relative < 1e-6] = 0
    cubed = relative * relative * relative
    return np.asarray(cubed / (1 + cubed), dtype=np.float32)


def _gaussian(reach: float, deviation: float, *, cell: float) -> Taps:
    cells = int(reach / cell + 0.01)
    return unit_sum(np.exp(-0.5 * (np.arange(-cells, cells + 1) * cell / deviation) ** 2))


def normalise(maps: Image, *, scale: int, settings: SalienceSettings) -> Image:
    """Repeat M ← max(0, M + M∗DoG − C) on each of frames × maps × channels.

    The DoG excites one channel for 0.2 s and inhibits five for 0.6 s. C is 2% of that map's maximum
    over the surrounding 3 s.
    """
    cell = cell_seconds(scale)
    centre = [settings.excitation * tap for tap in _gaussian(*EXCITATION, cell=cell)]
    centre[len(centre) // 2] += 1
    surround = _gaussian(*INHIBITION, cell=cell)
    side_bands = (settings.inhibition / INHIBITED_CHANNELS,) * INHIBITED_CHANNELS
    if settings.scaling == "own":
        maps = maps / np.maximum(maps.max(axis=(0, 2), keepdims=True), 1e-12)
    for _ in range(settings.rounds):
        nearby_peak = maximum_filter1d(maps.max(axis=2), int(THRESHOLD_SECONDS / cell) | 1, axis=0)
        inhibition = along_frequency(along_time(maps, surround), side_bands)
        maps = along_time(maps, tuple(centre))
        maps -= inhibition
        maps -= THRESHOLD_SHARE * nearby_peak[..., None]
        np.maximum(maps, 0, out=maps)
    return maps
