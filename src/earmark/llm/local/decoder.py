"""The logits of a few allowed tokens, for many growing histories that start alike.

`SharedDecoder` takes over the model's attention through transformers' `AttentionInterface`. The keys and
values of the common start are held once; each distinct history has a row for the rest. The new tokens of
all rows pass through the network packed into one sequence, so nothing is spent on padding.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear, pad
from transformers import AttentionInterface

from earmark.llm.local.form import Tokens, common_start

ATTENTION = "earmark_shared_prompt"
_SPARE_PLACES = 64


class PlainDecoder:
    """Runs each history from its start: slow, but right for any causal model."""

    def __init__(self, model: Any) -> None:
        self._model = model

    def logits(self, histories: Sequence[Tokens], tokens: Sequence[int]) -> Tensor:
        """Logits of `tokens` after each of the distinct `histories`: histories × tokens."""
        inputs = (torch.tensor([history], device=self._model.device) for history in histories)
        return torch.stack([self._model(ids, use_cache=False).logits[0, -1, list(tokens)] for ids in inputs])


class SharedDecoder:
    """Each history must extend one of those in the call before."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._rows: list[Tokens] = []
        self._start = 0
        # By layer, keys and values stacked: 2 × heads × tokens × size, and 2 × heads × rows × tokens × size.
        self._shared: list[Tensor] = []
        self._own: list[Tensor] = []
        self._layer = 0

    def logits(self, histories: Sequence[Tokens], tokens: Sequence[int]) -> Tensor:
        """Logits of `tokens` after each of the distinct `histories`: histories × tokens."""
        if not self._rows:
            self._read_common_start(common_start([history[:-1] for history in histories]))
        return self._advance(self._assign_rows(histories), histories, tokens)

    def _read_common_start(self, start: Tokens) -> None:
        self._rows = [()]
        if start:
            self._advance([0], [start], [0])
            self._shared = [own[:, :, 0, : len(start)].contiguous() for own in self._own]
            self._own, self._start = [], len(start)

    def _assign_rows(self, histories: Sequence[Tokens]) -> list[int]:
        """The row of each history. Where histories part, all but the first get a copy of the row."""
        known = {history: row for row, history in enumerate(self._rows)}
        lengths = sorted(set(map(len, known)), reverse=True)
        rows: dict[int, None] = {}
        parents = []
        for history in histories:
            row = next(known[history[:n]] for n in lengths if n < len(history) and history[:n] in known)
            if row in rows:
                parents.append(row)
                self._rows.append(self._rows[row])
                row = len(self._rows) - 1
            rows[row] = None
        for layer, own in enumerate(self._own if parents else []):
            self._own[layer] = torch.cat([own, own[:, :, parents]], dim=2)
        return list(rows)

    def _advance(self, rows: list[int], histories: Sequence[Tokens], tokens: Sequence[int]) -> Tensor:
        device = self._model.device
        known = torch.tensor([len(history) for history in self._rows], device=device)
        self._first_new = min(len(self._rows[row]) for row in rows)
        new = [history[len(self._rows[row]) :] for row, history in zip(rows, histories, strict=True)]
        for row, history in zip(rows, histories, strict=True):
            self._rows[row] = history
        counts = torch.tensor([len(chunk) for chunk in new], device=device)
        ends = counts.cumsum(0)
        self._row = torch.tensor(rows, device=device).repeat_interleave(counts)
        self._step = torch.arange(len(self._row), device=device) - (ends - counts).repeat_interleave(counts)
        self._position = known[self._row] + self._step
        self._length = max(map(len, self._rows))
        # How far each key lies behind each query: rows × new tokens × all tokens.
        queries = known[:, None] + torch.arange(max(map(len, new)), device=device)
        self._behind = queries[..., None] - torch.arange(self._length, device=device)
        self._layer = 0
        ids = torch.tensor([[token for chunk in new for token in chunk]], device=device)
        with self._in_charge(ends - 1, list(tokens)):
            logits: Tensor = self._model(ids, position_ids=self._position[None], use_cache=False).logits
        return logits[0]

    @contextmanager
    def _in_charge(self, last: Tensor, tokens: list[int]) -> Iterator[None]:
        head, config = self._model.get_output_embeddings(), self._model.config.get_text_config()
        bias = None if head.bias is None else head.bias[tokens]
        AttentionInterface.register(ATTENTION, self._attend)
        usual, config._attn_implementation = config._attn_implementation, ATTENTION
        head.forward = lambda hidden: linear(hidden[:, last], head.weight[tokens], bias)
        try:
            yield
        finally:
            del head.forward
            config._attn_implementation = usual
            # The registry is global, and would keep this model in memory.
            AttentionInterface.register(ATTENTION, None)  # type: ignore[arg-type]

    def _remember(self, key: Tensor, value: Tensor) -> Tensor:
        needed = self._length - self._start
        if self._layer == len(self._own):
            self._own.append(key.new_zeros(2, key.shape[1], len(self._rows), needed, key.shape[3]))
        own = self._own[self._layer]
        if own.shape[3] < needed:
            own = self._own[self._layer] = pad(own, (0, 0, 0, needed - own.shape[3] + _SPARE_PLACES))
        for kind, new in enumerate((key, value)):
            own[kind][:, self._row, self._position - self._start] = new[0]
        return own[:, :, :, :needed]

    def _attend(
        self, module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Any = None, **options: Any
    ) -> tuple[Tensor, None]:
        """`query`, `key` and `value` are 1 × heads × packed tokens × size."""
        if mask is not None or options.get("s_aux") is not None:
            raise NotImplementedError("this model has a mask or sinks of its own")
        own = self._remember(key, value)
        rows, steps, _ = self._behind.shape
        groups, size = key.shape[1], key.shape[3]
        # Query heads that share a key head are stacked, so keys are never repeated.
        grouped = torch.unflatten(query[0], 0, (groups, -1)).permute(2, 0, 1, 3)
        padded = query.new_zeros(groups, rows, grouped.shape[2], steps, size)
        padded[:, self._row, :, self._step] = grouped * (options.get("scaling") or size**-0.5)
        scores = (padded.flatten(2, 3) @ own[0].mT).flatten(1, 2)
        if self._shared:
            scores = torch.cat([padded.flatten(1, 3) @ self._shared[self._layer][0].mT, scores], dim=-1)
        if cap := options.get("softcap"):
            scores = torch.tanh(scores / cap) * cap
        self._hide(scores.view(groups, rows, -1, steps, self._length), options.get("sliding_window"))
        weights = scores.softmax(dim=-1, dtype=torch.float32).to(query.dtype)
        mixed = (torch.unflatten(weights[..., self._start :], 1, (rows, -1)) @ own[1]).flatten(1, 2)
        if self._shared:
            mixed.baddbmm_(weights[..., : self._start], self._shared[self._layer][1])
        self._layer += 1
        return mixed.view_as(padded)[:, self._row, :, self._step].flatten(1, 2)[None], None

    def _hide(self, scores: Tensor, window: int | None) -> None:
        """Mask keys that lie ahead of their query or outside its window. Only the last few can lie ahead."""
        first = 0 if window else self._first_new
        behind = self._behind[:, None, :, first:]
        hidden = (behind < 0) | (behind >= (window or self._length))
        scores[..., first:].masked_fill_(hidden, torch.finfo(scores.dtype).min)


def choose_decoder(model: Any, prompt: Tokens) -> type[SharedDecoder] | type[PlainDecoder]:
    """`SharedDecoder` if, on this prompt, it handles every layer and gives the model's own probabilities."""
    tokens = sorted(set(prompt))
    # Two rows of unequal length, which a model that mixes tokens outside attention would run together.
    histories = [prompt[:-2], prompt[:-4] + prompt[:3], prompt]
    shared = SharedDecoder(model)
    try:
        shared.logits(histories[:2], tokens)
        found = shared.logits([histories[1] + prompt[-1:], prompt], tokens)[1].float().softmax(-1)
    except (NotImplementedError, AttributeError, KeyError, TypeError, ValueError, RuntimeError, IndexError):
        return PlainDecoder
    expected = PlainDecoder(model).logits([prompt], tokens)[0].float().softmax(-1)
    tolerance = 1e-3 if model.dtype == torch.float32 else 0.1
    every_layer = shared._layer == model.config.get_text_config().num_hidden_layers
    return SharedDecoder if every_layer and (found - expected).abs().sum() < tolerance else PlainDecoder
