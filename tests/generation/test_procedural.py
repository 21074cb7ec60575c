"""The procedural cat, measured by plain signal processing."""

import numpy as np
import pytest
from scipy import signal

from earmark.generation.procedural import cat_calls

RATE = 22050


def loudest(clip, seconds=0.04):
    frames = clip[: len(clip) // (size := int(seconds * RATE)) * size].reshape(-1, size)
    return frames[np.argmax((frames**2).sum(axis=1))]


def pitch(clip):
    """The lowest strong partial of the loudest moment, in hertz."""
    frequency, power = signal.periodogram(loudest(clip), RATE, window="hann", nfft=8192)
    return frequency[signal.find_peaks(power, height=power.max() / 100)[0][0]]


def pitches(prompt, **options):
    return np.log2([pitch(cat_calls(prompt, seed=seed, duration=1.2, **options)) for seed in range(12)])


def power_share(clip, low, high):
    frequency, power = signal.periodogram(clip, RATE)
    return power[(frequency >= low) & (frequency < high)].sum() / power.sum()


def test_the_seed_fixes_the_clip():
    assert np.array_equal(cat_calls("cat", seed=1), cat_calls("cat", seed=1))
    assert not np.array_equal(cat_calls("cat", seed=1), cat_calls("cat", seed=2))


def test_a_kitten_is_about_an_octave_above_a_cat():
    cat = np.median(pitches("cat meowing"))
    assert 400 < 2**cat < 900
    assert np.median(pitches("Tiny KITTEN meowing")) - cat == pytest.approx(1, abs=0.3)


def test_variety_widens_the_range():
    assert pitches("cat meowing", variety=1).std() > 2 * pitches("cat meowing", variety=0.3).std()


def test_an_ignored_word_has_no_effect():
    plain = pitches("cat meowing", variety=0).mean()
    assert pitches("cat meowing plaintively", variety=0).mean() > plain + 0.1
    deaf = pitches("cat meowing plaintively", variety=0, ignores=["Plaintively"]).mean()
    assert deaf == pytest.approx(plain, abs=0.04)


def test_a_purr_is_a_low_rumble_that_pulses_about_26_times_a_second():
    clip = cat_calls("happy cat purring", seed=0, variety=0.3)
    frequency, power = signal.periodogram(np.abs(clip), RATE)
    assert 22 < frequency[frequency > 10][power[frequency > 10].argmax()] < 30
    assert power_share(clip, 0, 600) > 0.9


def test_an_angry_cat_hisses_high_and_then_growls_low():
    clip = cat_calls("angry cat hissing and growling", seed=0, variety=0.3)
    assert power_share(clip[: RATE // 2], 1500, 11000) > 0.9
    assert power_share(clip[RATE:], 0, 1500) > 0.9


def test_the_silent_share_is_kept():
    silent = [not cat_calls("hiss", seed=seed, duration=0.1, silent_share=0.2).any() for seed in range(400)]
    assert np.mean(silent) == pytest.approx(0.2, abs=0.06)


@pytest.mark.parametrize("prompt", ["猫", "tiny sad kitten meows, hisses, growls and purrs"])
@pytest.mark.parametrize(("duration", "rate", "shift"), [(0.1, 8000, 12), (1, 8000, 12), (0.3, 96000, -12)])
def test_extreme_settings_give_sound_within_full_scale(prompt, duration, rate, shift):
    for seed in range(20 if rate == 8000 else 2):
        clip = cat_calls(prompt, seed=seed, duration=duration, sample_rate=rate, pitch_shift=shift, variety=2)
        assert len(clip) == round(duration * rate)
        assert 0.005 < np.abs(clip).max() < 1
