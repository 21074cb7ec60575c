"""CREPE with ordinary convolutions: the benchmark's peer and the tests' reference."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

# Larger batches are no faster on a CPU.
BATCH = 32


@torch.inference_mode()
def plain_activation(
    samples: NDArray[np.float32], weights: Mapping[str, torch.Tensor], *, conv2d: bool = False
) -> NDArray[np.float32]:
    """16 kHz samples to frames × 360. `conv2d` convolves over a column, as torchcrepe does."""
    frames = functional.pad(torch.from_numpy(samples), (512, 512)).unfold(0, 1024, 160)
    frames = (frames - frames.mean(1, keepdim=True)) / frames.std(1, keepdim=True).clamp_min(1e-10)
    activations = []
    for signal in frames[:, None].split(BATCH):
        for layer in range(1, 7):
            padding, stride = ((254, 254), 4) if layer == 1 else ((31, 32), 1)
            kernel, bias = weights[f"conv{layer}.weight"], weights[f"conv{layer}.bias"]
            signal = functional.pad(signal, padding)
            if conv2d:
                signal = functional.conv2d(signal[..., None], kernel, bias, (stride, 1))[..., 0]
            else:
                signal = functional.conv1d(signal, kernel[..., 0], bias, stride)
            norm = [
                weights[f"conv{layer}_BN.{key}"] for key in ("running_mean", "running_var", "weight", "bias")
            ]
            signal = functional.max_pool1d(functional.batch_norm(signal.relu_(), *norm, eps=1e-3), 2)
        logits = functional.linear(
            signal.mT.flatten(1), weights["classifier.weight"], weights["classifier.bias"]
        )
        activations.append(logits.sigmoid())
    return torch.cat(activations).numpy()
