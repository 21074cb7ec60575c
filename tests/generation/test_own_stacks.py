"""The TangoFlux and EzAudio adapters, against stand-ins with those projects' calling conventions."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import soundfile

from earmark.errors import UserError
from earmark.generation import backends

TANGOFLUX = """
import torch
class TangoFlux(torch.nn.Linear):
    max_duration = 30
    def __init__(self, config):
        super().__init__(1, 1)
    def inference_flow(self, prompt, num_inference_steps, guidance_scale, duration, seed=0, **_):
        torch.manual_seed(seed)
        return torch.randn(1, 600, 64)
"""
EZAUDIO = """
import pathlib, numpy, diffusers
class EzAudio:
    def __init__(self, model_name, ckpt_path, vae_path, device):
        vae_config = pathlib.Path(vae_path).with_name("config.json")
        for file in ["ckpts/ezaudio-xl.yml", ckpt_path, vae_path, vae_config]:
            pathlib.Path(file).read_bytes()
        self.noise_scheduler = diffusers.DDIMScheduler(rescale_betas_zero_snr=True)
    def generate_audio(self, text, length, guidance_scale, guidance_rescale, ddim_steps, eta, random_seed):
        return 24000, numpy.random.default_rng(random_seed).normal(0, 0.1, length * 24000)
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture(autouse=True)
def forget_stand_ins():
    yield
    for name in ["tangoflux", "tangoflux.model", "earmark.generation.tango_flux", "api", "api.ezaudio"]:
        sys.modules.pop(name, None)


def assert_follows_seeds(generate, model, shape):
    files = generate(model)[1]
    first, second = (soundfile.read(file)[0] for file in files)
    files[1].unlink()
    generate(model)
    assert first.shape == shape
    assert not np.array_equal(first, second)
    assert np.array_equal(soundfile.read(files[1])[0], second)


def test_tangoflux_is_given_each_seed(study, generate, monkeypatch):
    import diffusers
    import torch
    from safetensors.torch import save_file

    write({"tangoflux/model.py": TANGOFLUX, "weights/config.json": "{}"})
    monkeypatch.syspath_prepend(study)
    small = {"downsampling_ratios": [8], "channel_multiples": [1], "decoder_channels": 2}
    monkeypatch.setattr(diffusers, "AutoencoderOobleck", partial(diffusers.AutoencoderOobleck, **small))
    save_file(diffusers.AutoencoderOobleck().state_dict(), "weights/vae.safetensors")
    save_file(torch.nn.Linear(1, 1).state_dict(), "weights/tangoflux.safetensors")
    model = {"backend": "tangoflux", "model": "weights"}
    assert_follows_seeds(generate, model, (4410, 2))
    with pytest.raises(UserError, match="up to 30 s"):
        generate(model, duration=31)
    save_file({"bias": torch.ones(1)}, "weights/tangoflux.safetensors")
    with pytest.raises(UserError, match="no weights for weight"):
        generate(model)


def test_ezaudio_is_given_each_seed_and_its_clone(generate, monkeypatch):
    settings = ["ckpts/ezaudio-xl.yml", "ckpts/ezaudio-l.yml", "ckpts/vae/config.json", "src/inference.py"]
    write({f"clone/{name}": "" for name in settings} | {"clone/api/ezaudio.py": EZAUDIO})
    write({"weights/ckpts/s3/ezaudio_s3_xl.pt": "", "weights/ckpts/vae/1m.pt": ""})
    monkeypatch.setattr(backends, "find_spec", lambda package: True)
    model = {"backend": "ezaudio", "model": "weights", "code": "clone"}
    assert_follows_seeds(generate, model, (2400,))
    with pytest.raises(UserError, match="every sample would be NaN"):
        generate(model | {"options": {"eta": 50}})
