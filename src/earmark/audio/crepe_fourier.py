"""Zero-padded convolution in the frequency domain, made wholly of real matrix products.

Time or frequency is always the first axis, so every step reads and writes contiguous memory. Three choices
keep the work small:

- The frequencies are the odd multiples of π/N. A real signal then has exactly N/2 complex bins, with no
  special case at zero or Nyquist. What wraps around changes sign, and falls on padding anyway.
- A transform is two small matrix products, by one Cooley-Tukey split of time into blocks of 8. Across
  thousands of channels that is faster than a library FFT.
- A bin is held as the parts (re, im, re + im), so a complex product takes three real ones (Karatsuba).
"""

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

BLOCK = 8

# The parts of z are Re(z·w), for these w. A product is the sum of its parts' products times those weights.
_THREE_PARTS = np.array([1, -1j, 1 - 1j])
_FROM_THREE_PRODUCTS = np.array([1 - 1j, -1 - 1j, 1j])
_TWO_PARTS = np.array([1, -1j])
_FROM_TWO_PARTS = np.array([1, 1j])


class Fourier:
    """Transforms for signals of `length` steps, and kernels that reach `reach` steps to either side."""

    def __init__(self, length: int, *, reach: int, device: torch.device) -> None:
        self.length, self.device = length, device
        size = length + min(reach, length)
        # Bins come in groups whose frequencies look the same when sampled once a block.
        groups = size // BLOCK // 2
        bins = np.arange(groups)[:, None] + 2 * groups * np.arange(BLOCK)
        frequencies = (2 * bins + 1) * np.pi / size
        self._frequencies = frequencies.ravel()

        across = np.exp(-1j * frequencies[:, :1] * np.arange(0, length, BLOCK))
        self._across_blocks = self._real(np.einsum("ga,p->gpa", across, _TWO_PARTS)).flatten(0, 1)
        self._across_blocks_back = self._across_blocks.T.contiguous() * (2 / size)

        within = np.exp(-1j * frequencies[:, :, None] * np.arange(BLOCK))

        def within_blocks(parts: NDArray[np.complex128]) -> Tensor:
            matrices = np.einsum("gkb,q,p->gkqpb", within, parts, _FROM_TWO_PARTS)
            return self._real(matrices).reshape(groups, -1, 2 * BLOCK)

        self._within_blocks = within_blocks(_THREE_PARTS)
        self._from_products = within_blocks(_FROM_THREE_PRODUCTS.conj()).mT.contiguous()
        self._from_pairs = within_blocks(_FROM_TWO_PARTS.conj()).mT.contiguous()
        # Takes a signal to the matrix [[re, -im], [im, re]] by which each bin multiplies a (re, im) pair.
        phases = np.exp(-1j * np.outer(self._frequencies, np.arange(length)))
        self._to_multipliers = self._real(np.einsum("kt,q,p->kqpt", phases, _TWO_PARTS, _FROM_TWO_PARTS))

    def _real(self, values: ArrayLike) -> Tensor:
        return torch.tensor(np.real(values), dtype=torch.float32, device=self.device).contiguous()

    def kernel(self, taps: Tensor, *, first: int, pairs: bool = False) -> Tensor:
        """Inputs × outputs × taps, the first tap at offset `first`, to (bins · 3) × inputs × outputs.

        With `pairs`, to bins × (2 · inputs) × outputs, for `multipliers`.
        """
        offsets = first + np.arange(taps.shape[2])
        # Taps that only ever meet padding are dropped, since they would wrap around.
        phases = np.exp(1j * np.outer(self._frequencies, offsets)) * (abs(offsets) < self.length)
        parts = self._real(np.einsum("kt,q->kqt", phases, _TWO_PARTS if pairs else _THREE_PARTS))
        spectrum = (parts.flatten(0, 1) @ taps.flatten(0, 1).T).view(*parts.shape[:2], *taps.shape[:2])
        return spectrum.flatten(1, 2) if pairs else spectrum.flatten(0, 1)

    def forward(self, signal: Tensor) -> Tensor:
        """Time × frames × channels to (bins · 3) × frames × channels."""
        coarse = self._across_blocks @ signal.view(self.length // BLOCK, -1)
        spectrum = self._within_blocks @ coarse.view(len(self._within_blocks), 2 * BLOCK, -1)
        return spectrum.view(-1, *signal.shape[1:])

    def multipliers(self, signal: Tensor) -> Tensor:
        """Time × frames × channels to bins × (2 · frames) × (2 · channels).

        Times a kernel of `pairs` this gives (re, im) pairs: four real products, but a third less to write,
        which is the better trade when there are few channels in and many out.
        """
        return torch.einsum("kqpt,tfc->kqfpc", self._to_multipliers, signal).flatten(3).flatten(1, 2)

    def inverse(self, products: Tensor, *, pairs: bool = False) -> Tensor:
        """The product of a transformed signal and kernel, back to time × frames × channels."""
        within = self._from_pairs if pairs else self._from_products
        coarse = within @ products.view(len(within), within.shape[2], -1)
        signal = self._across_blocks_back @ coarse.view(2 * len(within), -1)
        return signal.view(self.length, -1, products.shape[-1])
