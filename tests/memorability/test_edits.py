"""Each edit does what its name says, at the original's loudness."""

import numpy as np
import pytest
from pyloudnorm import Meter

from earmark.audio.decode import Clip
from earmark.audio.edits import edit_clip

RATE = 16_000


def tones(*frequencies, seconds=2.0, level=0.2):
    time = np.arange(round(seconds * RATE)) / RATE
    return Clip(
        (level * np.sin(2 * np.pi * np.outer(frequencies, time)).sum(axis=0)).astype(np.float32), RATE
    )


def spectrum(samples):
    return np.abs(np.fft.rfft(samples[:RATE], RATE))


def test_pitch_and_tempo_change_apart():
    found = {name: (spectrum(x).argmax(), len(x) / RATE) for name, x in edit_clip(tones(440)).items()}
    expected = {"pitch up": (554, 2), "pitch down": (349, 2), "faster": (440, 1.6), "slower": (440, 2.5)}
    for name, pitch_and_length in expected.items():
        assert found[name] == pytest.approx(pitch_and_length, rel=0.01)


def test_filters_tremolo_gaps_and_reverb():
    edits = edit_clip(tones(250, 4000))
    low, high, tremolo = (spectrum(edits[name]) for name in ("low-pass", "high-pass", "tremolo"))
    assert low[250] > 10 * low[4000]
    assert high[4000] > 10 * high[250]
    assert tremolo[258] / tremolo[250] == pytest.approx(1 / 3, rel=0.01)
    assert not edits["gaps"][round(0.301 * RATE) : round(0.399 * RATE)].any()
    assert edits["reverb"][2 * RATE : round(2.1 * RATE)].std() > 0.01


def test_all_versions_are_equally_loud_and_none_clips():
    edits = edit_clip(tones(250, 4000, level=0.5))
    assert len(edits) == 10
    assert np.ptp([Meter(RATE).integrated_loudness(samples) for samples in edits.values()]) < 0.2
    assert max(np.abs(samples).max() for samples in edits.values()) < 1


def test_a_click_can_be_edited_and_an_emptied_sound_is_dropped():
    assert all(np.isfinite(x).all() and x.any() for x in edit_clip(tones(900, seconds=0.02)).values())
    assert "high-pass" not in edit_clip(tones(100), transforms=["filter"])
