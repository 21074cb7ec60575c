// The link to the server. The browser keeps its secret, and each answer until the server has acknowledged it.

import { pause, showFailure } from "./screen.js";

const BATCH = 20;
const SECONDS_BETWEEN_TRIES = 1.5;

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Resolve to a reply's bytes, trying for as long as the server is down. Every request is safe to repeat. */
async function request(path, secret = "", body = undefined) {
  const notice = document.querySelector("#offline");
  for (;;) {
    const reply = await fetch(path, {
      method: body ? "POST" : "GET",
      headers: { "X-Player": secret, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(body ? 30_000 : 300_000),
    }).catch(() => null);
    const bytes = await reply?.arrayBuffer().catch(() => null);
    notice.hidden = Boolean(bytes) && reply.status < 500 && reply.status !== 429;
    if (notice.hidden && reply.ok) return bytes;
    if (notice.hidden) throw new Refusal(parse(bytes).detail, reply.status);
    await pause(SECONDS_BETWEEN_TRIES);
  }
}

const parse = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

export const welcome = async () => parse(await request("api/welcome"));

export class Player {
  #key;
  #kept;
  #sending = Promise.resolve();

  constructor(test, participant) {
    this.#key = `earmark ${test} ${participant ?? ""}`;
    const secret = Array.from(crypto.getRandomValues(new Uint8Array(32)),
      (byte) => byte.toString(16).padStart(2, "0")).join("");
    this.#kept = JSON.parse(localStorage.getItem(this.#key)) ?? { secret, unsent: [] };
    this.#keep();
  }

  #keep(changes = {}) {
    localStorage.setItem(this.#key, JSON.stringify(Object.assign(this.#kept, changes)));
  }

  async #call(action, body) {
    return parse(await this.fetch(`api/${action}`, body));
  }

  fetch(path, body) {
    return request(path, this.#kept.secret, body);
  }

  join(joining) {
    return this.#call("join", joining);
  }

  /** Send what is waiting, then resolve to where the player is, or to null if they have not joined. */
  async state() {
    try {
      await this.#send();
      return await this.#call("state");
    } catch (error) {
      if (error.status === 401) return null;
      throw error;
    }
  }

  /** Note that a trial starts, and return how often it has: more than once after a reload. */
  begin(position) {
    this.#keep({ position, starts: this.#kept.position === position ? this.#kept.starts + 1 : 1 });
    return this.#kept.starts;
  }

  /** Returns at once, so that a slow network does not change the pace of a game. */
  answer(answer) {
    this.#keep({ unsent: [...this.#kept.unsent, answer] });
    this.#send().catch(showFailure);
  }

  #send() {
    const sendAll = async () => {
      while (this.#kept.unsent.length) {
        try {
          const { next } = await this.#call("answers", this.#kept.unsent.slice(0, BATCH));
          this.#keep({ unsent: this.#kept.unsent.filter((answer) => answer.position >= next) });
        } catch (error) {
          // The server will never take these. After a reload it asks for them again.
          this.#keep({ unsent: [] });
          throw error;
        }
      }
    };
    const sent = this.#sending.then(sendAll);
    this.#sending = sent.catch(() => {});
    return sent;
  }
}
