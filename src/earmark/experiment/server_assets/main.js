// A visit from start to end: consent, volume check, practice, the task, and the completion code.

import { Player, welcome } from "./connection.js";
import * as memory from "./memory.js";
import * as questions from "./questions.js";
import { ask, element, note, paragraph, show, showFailure } from "./screen.js";
import { beeps, play, preload } from "./sound.js";

const BEEP_COUNTS = [2, 3, 4, 5];

async function checkVolume(level) {
  const advice = paragraph("Put on headphones if you have them, and start with the volume low. Play the " +
    "beeps and set a comfortable volume. Then say how many there were, and leave the volume as it is.");
  let remark = "";
  for (;;) {
    const count = BEEP_COUNTS[Math.floor(Math.random() * BEEP_COUNTS.length)];
    const heard = await new Promise((resolve) => {
      const answers = BEEP_COUNTS.map((number) =>
        element("button", { className: "plain", disabled: true, onclick: () => resolve(number) }, `${number} beeps`));
      const onclick = async () => {
        await play(beeps(level, count));
        for (const answer of answers) answer.disabled = false;
      };
      show("Check your volume", advice, element("button", { onclick }, "Play the beeps"),
        element("div", { className: "row" }, ...answers), note(remark));
    });
    if (heard === count) return;
    remark = "That was not the number. Check your sound, then play the new beeps.";
  }
}

async function visit() {
  const test = await welcome();
  document.title = document.querySelector("h1").textContent = test.title;
  const participant = new URLSearchParams(location.search).get(test.id_parameter)?.trim() || null;
  const player = new Player(test.test, participant);

  let state = await player.state();
  if (!state) {
    if ((await ask("Before you start", [paragraph(test.consent)], "I agree", "I do not agree")) !== "I agree") {
      return show("Thank you", paragraph("Nothing was recorded. You can close this page."));
    }
    show("Joining", element("progress"));
    state = await player.join({ consent: test.version, participant });
  }
  if (!state.code) {
    const task = state.task === "memory" ? memory : questions;
    const sounds = preload(player, state);
    const instructions = paragraph(state.instructions ?? task.instructions);
    if (state.next) {
      await ask("Welcome back", [instructions, paragraph(task.resuming)], "Go on");
    } else {
      await checkVolume(state.level);
      await ask("What to do", [instructions], "Practise");
      await task.practise(state);
    }
    await task.run(player, state, sounds);
    show("Saving your answers", paragraph("Please keep this page open."), element("progress"));
    state = await player.state();
  }
  if (!state?.code) throw new Error("Some answers did not reach the server. Please reload the page.");
  show("Thank you", paragraph("All your answers are saved. Your completion code is:"), paragraph(state.code, "code"));
}

visit().catch(showFailure);
