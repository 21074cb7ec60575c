// The tasks `describe` and `rate`: one sound and its questions on each screen.

import { ask, element, note, paragraph, show } from "./screen.js";
import { decode, play, practiceSounds, stop } from "./sound.js";

const MOST_BUTTONS = 11;

export const instructions =
  "You will hear one sound at a time. Listen to its end, as often as you like, and answer the questions " +
  "about it. There are no wrong answers: we want to know how it sounds to you.";

export const resuming = "Your answers so far are saved.";

function buttons(name, { low, high }) {
  const choices = Array.from({ length: high - low + 1 }, (_, step) => String(low + step)).map((value) =>
    element("label", {}, element("input", { type: "radio", name, value, required: true }), value));
  return [element("div", { className: "choices" }, ...choices)];
}

function slider(name, { low, high, question }) {
  const input = element("input", { type: "range", name, min: low, max: high, ariaLabel: question });
  input.value = (low + high) / 2;
  const chosen = element("output", {}, "Not set");
  // A slider always has a value, so one that was never touched must not pass for an answer.
  input.setCustomValidity("Please set this slider.");
  input.oninput = input.onclick = () => {
    input.setCustomValidity("");
    chosen.value = input.value;
  };
  return [chosen, input];
}

function scaleField(scale, index) {
  const control = scale.high - scale.low < MOST_BUTTONS ? buttons : slider;
  const anchors = Object.entries(scale.anchors).sort(([a], [b]) => a - b)
    .map(([rating, meaning]) => element("span", {}, `${rating}: ${meaning}`));
  return element("fieldset", { className: "question" }, element("legend", {}, scale.question),
    ...control(`scale${index}`, scale), element("div", { className: "anchors" }, ...anchors));
}

const oneLine = (text) => text.replace(/[\p{Cc}\p{Cs}\s]+/gu, " ").trim();

function labelField() {
  const input = element("input", { type: "text", name: "label", maxLength: 200, required: true });
  input.oninput = () => input.setCustomValidity(oneLine(input.value) ? "" : "Please type a few words.");
  return element("label", { className: "question" },
    element("span", {}, "What makes this sound? Answer in a few words, or guess."), input);
}

/** Play a sound, and resolve to the answers once it has been heard to its end and all are given. */
async function trial(title, above, state, buffer) {
  const again = element("button", { type: "button", className: "plain" }, "Play again");
  const next = element("button", { disabled: true }, "Next");
  const hint = note("You can go on when the sound has ended.");
  const form = element("form", { autocomplete: "off" }, element("div", { className: "player" }, again),
    ...(state.task === "describe" ? [labelField()] : []), ...state.scales.map(scaleField), next, hint);
  const started = performance.now();
  let plays = 0;
  again.onclick = async () => {
    plays++;
    again.disabled = true;
    await play(buffer);
    again.disabled = next.disabled = false;
    hint.textContent = "";
  };
  show(title, above, form);
  again.click();
  await new Promise((resolve) => (form.onsubmit = (event) => resolve(event.preventDefault())));
  stop();
  const given = new FormData(form);
  return {
    plays,
    seconds: Math.round(performance.now() - started) / 1000,
    label: given.has("label") ? oneLine(given.get("label")) : null,
    ratings: state.scales.map((_, index) => Number(given.get(`scale${index}`))),
  };
}

export async function practise(state) {
  await trial("Practice", note("These answers are not kept."), state, practiceSounds(state.level)[0]);
  await ask("End of the practice", [paragraph(`The test itself has ${state.audio.length} sounds.`)], "Start");
}

export async function run(player, state, sounds) {
  for (let position = state.next; position < sounds.length; position++) {
    show("Loading the sound", element("progress"));
    const buffer = await decode(sounds[position]);
    const bar = element("progress", { max: sounds.length, value: position });
    player.answer({ position, ...(await trial(`Sound ${position + 1} of ${sounds.length}`, bar, state, buffer)) });
  }
}
