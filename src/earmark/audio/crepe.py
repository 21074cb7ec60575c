"""CREPE's network (Kim, Salamon, Li & Bello 2018), rearranged for speed without changing its result.

Each of its six layers is a convolution, ReLU, batch norm and max-pool by two. Here the convolutions run in
the frequency domain, and tensors are time × frames × channels.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import linear, pad

from earmark.audio.crepe_fourier import Fourier
from earmark.config.pitch import CrepeModel
from earmark.errors import UserError

CHANNELS = {"full": (1024, 128, 128, 128, 256, 512), "tiny": (128, 16, 16, 16, 32, 64)}
BATCH_NORM_EPSILON = 1e-3
# Layers 2 to 6 have 64 taps, at offsets -31 to 32.
FIRST_TAP, REACH = -31, 32
# Layer 1's channels go on to layer 2 in groups, so that its large output stays in the processor's cache.
GROUP = 64

Weights = Mapping[str, Tensor]


def _shapes(model: CrepeModel) -> dict[str, tuple[int, ...]]:
    channels = (1, *CHANNELS[model])
    shapes = {"classifier.weight": (360, 4 * channels[-1]), "classifier.bias": (360,)}
    for layer in range(1, 7):
        shapes[f"conv{layer}.weight"] = (channels[layer], channels[layer - 1], 512 if layer == 1 else 64, 1)
        for name in (".bias", "_BN.weight", "_BN.bias", "_BN.running_mean", "_BN.running_var"):
            shapes[f"conv{layer}{name}"] = (channels[layer],)
    return shapes


def read_weights(path: Path, model: CrepeModel) -> Weights:
    """The tensors of a file laid out like torchcrepe's. No code in the file is run."""
    remedy = f"Name a file like torchcrepe's {model}.pth in the pitch setting 'weights', or change 'model'."
    try:
        saved = dict(torch.load(path, map_location="cpu", weights_only=True))
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}). {remedy}") from None
    except Exception:  # Unpickling a foreign file can raise nearly anything.
        raise UserError(f"{path} is not a PyTorch file of plain weights. {remedy}") from None
    shapes = _shapes(model)
    for name, shape in shapes.items():
        tensor = saved.get(name)
        if not isinstance(tensor, Tensor) or tensor.shape != shape or not tensor.sum().isfinite():
            raise UserError(
                f"{path} is not CREPE's {model} model: '{name}' should be finite numbers of shape {shape}. "
                f"{remedy}"
            )
    return {name: saved[name].float() for name in shapes}


@contextmanager
def _exact_float32(device: torch.device) -> Iterator[None]:
    """Set aside, for a while, any lower precision (TF32, bfloat16, autocast) that the caller has chosen."""
    matmul = torch.backends.cuda.matmul if device.type == "cuda" else torch.backends.mkldnn.matmul
    with ExitStack() as restore, torch.inference_mode(), torch.autocast(device.type, enabled=False):
        if matmul.fp32_precision not in ("none", "ieee"):
            restore.callback(setattr, matmul, "fp32_precision", matmul.fp32_precision)
            matmul.fp32_precision = "ieee"
        yield


def _batch_norm(weights: Weights, layer: int) -> tuple[Tensor, Tensor]:
    """The gain and shift that a layer's batch norm comes to."""
    name = f"conv{layer}_BN"
    gain = weights[f"{name}.weight"] / (weights[f"{name}.running_var"] + BATCH_NORM_EPSILON).sqrt()
    return gain, weights[f"{name}.bias"] - gain * weights[f"{name}.running_mean"]


def _taps(weights: Weights, layer: int) -> Tensor:
    """Taps × inputs × outputs."""
    return weights[f"conv{layer}.weight"][..., 0].permute(2, 1, 0)


class _Layer:
    """One of layers 2 to 6."""

    def __init__(self, weights: Weights, layer: int, device: torch.device) -> None:
        self.fourier = Fourier(512 >> layer, reach=REACH, device=device)
        self.kernel = self.fourier.kernel(_taps(weights, layer), first=FIRST_TAP)
        self.bias = weights[f"conv{layer}.bias"]
        self.gain, self.shift = _batch_norm(weights, layer)

    def __call__(self, signal: Tensor) -> Tensor:
        return self.finish(self.fourier.forward(signal) @ self.kernel)

    def finish(self, products: Tensor) -> Tensor:
        signal = self.fourier.inverse(products).add_(self.bias).relu_().mul_(self.gain)
        return torch.maximum(signal[0::2], signal[1::2]).add_(self.shift)


class Crepe:
    """The network, on CUDA when there is one unless `device` says otherwise."""

    def __init__(self, weights: Weights, *, device: str | None = None) -> None:
        self.device = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        with _exact_float32(self.device):
            weights = {name: tensor.to(self.device) for name, tensor in weights.items()}
            self._second, *self._later = (_Layer(weights, layer, self.device) for layer in range(2, 7))
            self._classifier = weights["classifier.weight"], weights["classifier.bias"]
            self._prepare_first_layer(weights)

    def _prepare_first_layer(self, weights: Weights) -> None:
        # Layer 1 has stride 4 and then pools by 2. Read as 128 steps of 8 samples, a frame needs two
        # convolutions of stride 1, 4 samples apart, and the pool chooses between them.
        fourier, taps = self._second.fourier, _taps(weights, 1)[:, 0]
        self._early, self._late = (
            [
                fourier.kernel(group, first=-REACH, pairs=True)
                for group in pad(taps, (0, 0, delay, 8 - delay)).view(65, 8, -1).split(GROUP, dim=2)
            ]
            for delay in (2, 6)
        )
        # gain · relu(x + bias) + shift = gain · max(x, -bias) + constant. Gain and constant move to layer 2.
        bias, (gain, shift) = weights["conv1.bias"], _batch_norm(weights, 1)
        self._floors = (-bias).split(GROUP)
        # Under a negative gain, the pool's maximum is the minimum before it.
        self._flipped = [group if group.any() else None for group in (gain < 0).split(GROUP)]
        constant = (gain * bias + shift).repeat(fourier.length, 1, 1)
        self._second.bias = self._second.bias + fourier.inverse(
            fourier.forward(constant) @ self._second.kernel
        )
        self._second_kernels = self._second.kernel.mul_(gain[:, None]).split(GROUP, dim=1)

    def _first_two_layers(self, frames: Tensor) -> Tensor:
        fourier = self._second.fourier
        multipliers = fourier.multipliers(frames.view(len(frames), -1, 8).transpose(0, 1))
        bins, _, outputs = self._second.kernel.shape
        products = frames.new_zeros(bins, len(frames), outputs)
        for group, kernel in enumerate(self._second_kernels):
            early = fourier.inverse(multipliers @ self._early[group], pairs=True)
            late = fourier.inverse(multipliers @ self._late[group], pairs=True)
            if (flipped := self._flipped[group]) is not None:
                early = late = torch.where(flipped, early.minimum(late), early.maximum(late))
            pooled = early.clamp_min_(late).clamp_min_(self._floors[group])
            products.baddbmm_(fourier.forward(pooled), kernel)
        return self._second.finish(products)

    def __call__(self, frames: NDArray[np.float32]) -> NDArray[np.float32]:
        """Standardised frames × 1,024 samples at 16 kHz, to activations, frames × 360."""
        with _exact_float32(self.device):
            signal = self._first_two_layers(torch.from_numpy(frames).to(self.device).contiguous())
            for layer in self._later:
                signal = layer(signal)
            return linear(signal.transpose(0, 1).flatten(1), *self._classifier).sigmoid_().cpu().numpy()
