"""The local panel beside transformers' `generate`, and how busy collection keeps a server."""

import json
import threading
import time
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from timing import compare, timed
from transformers import LogitsProcessor

from earmark.config.replies import ModelGroup
from earmark.llm.collection import collect
from earmark.llm.local.sampling import LocalModel, draw, rater_stream
from earmark.llm.panels import expand_all
from earmark.llm.questionnaire import load_questionnaire
from earmark.llm.reply_store import ReplyStore
from earmark.llm.requests import Request, panel_requests

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TIMBRE = load_questionnaire("timbre")
RATERS, RATERS_IN_LOOP = 32, 3
CONCURRENCY, SECONDS_PER_REPLY = 16, 0.5


class SameConstraint(LogitsProcessor):
    """Holds `generate` to the panel's table and to its random numbers, so the replies must be the same."""

    def __init__(self, local: LocalModel, requests: Sequence[Request]) -> None:
        self.forms = [local.form.fill(request) for request in requests]
        self.streams = [rater_stream(request) for request in requests]
        self.choices = [next(form) for form in self.forms]
        self.texts = [""] * len(requests)
        self.end = local.model.generation_config.eos_token_id

    def _next_token(self, row: int, length: int, scores: torch.Tensor) -> int:
        history, allowed = self.choices[row]
        if self.texts[row]:
            return self.end
        if length < len(history):
            return history[length]
        valid = scores[list(allowed)].cpu().numpy()
        token = allowed[draw(valid, temperature=1, chance=self.streams[row].random())]
        try:
            self.choices[row] = self.forms[row].send(token)
        except StopIteration as finished:
            self.texts[row] = finished.value.text
        return token

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        forced = torch.full_like(scores, -torch.inf)
        for row in range(len(scores)):
            forced[row, self._next_token(row, input_ids.shape[1], scores[row])] = 0
        return forced


def generate(local: LocalModel, requests: Sequence[Request]) -> list[str]:
    prompts = torch.tensor([local.form.prompt(request) for request in requests], device=local.model.device)
    constraint = SameConstraint(local, requests)
    local.model.generate(
        prompts, attention_mask=torch.ones_like(prompts), logits_processor=[constraint], max_new_tokens=1000
    )
    return constraint.texts


def local_panel() -> None:
    one_item = TIMBRE.model_copy(update={"items": ["cello"]})
    [panel] = expand_all({"local": ModelGroup(model=MODEL, backend="transformers", raters=RATERS)}, one_item)
    requests, local = list(panel_requests(panel, one_item)), LocalModel.load(MODEL, one_item)
    ours, filled = timed(lambda: local.sample(requests), repeats=2)
    loop, looped = timed(lambda: [generate(local, [request])[0] for request in requests[:RATERS_IN_LOOP]])
    batch, batched = timed(lambda: generate(local, requests))
    for peer, theirs, texts, target in (
        (
            f"a loop over generate, scaled from {RATERS_IN_LOOP} raters",
            loop * RATERS / RATERS_IN_LOOP,
            looped,
            10,
        ),
        ("batched generate", batch, batched, 2),
    ):
        same = sum(text == reply.text for text, reply in zip(texts, filled, strict=False))
        work, agreement = (
            f"Local panel, {RATERS} raters × 60 ratings",
            f"{same} of {len(texts)} replies identical",
        )
        compare(work, ours=ours, peer=peer, theirs=theirs, target=target, agreement=agreement)


class SlowServer(ThreadingHTTPServer):
    request_queue_size = 4 * CONCURRENCY

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), SlowHandler)
        self.spans: list[tuple[float, float]] = []


class SlowHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: SlowServer

    def do_POST(self) -> None:
        started = time.perf_counter()
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(SECONDS_PER_REPLY)
        data = json.dumps({"choices": [{"message": {"content": "made-up row|1|2|3\n" * 20}}]}).encode()
        self.server.spans.append((started, time.perf_counter()))
        self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments: object) -> None:
        pass


def collection() -> None:
    with SlowServer() as server, TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        group = ModelGroup(model="made-up", base_url=url, api_key_env="NO_KEY", concurrency=CONCURRENCY)
        collect(expand_all({"served": group}, TIMBRE), TIMBRE, store=ReplyStore(Path(folder)))
        server.shutdown()
    starts, ends = zip(*server.spans, strict=True)
    busy = (sum(ends) - sum(starts)) / (CONCURRENCY * (max(ends) - min(starts)))
    print(
        f"Collection, {len(starts)} requests of {SECONDS_PER_REPLY} s, {CONCURRENCY} at once: "
        f"{busy:.1%} of the slots busy from first request to last "
        f"(target 90%, {'met' if busy >= 0.9 else 'MISSED'})"
    )


if __name__ == "__main__":
    local_panel()
    collection()
