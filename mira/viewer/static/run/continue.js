// Going on from the chosen take, with a note.

import { attempt, card, field, html, problemLine } from "../lib/dom.js";
import { count, isActive } from "../lib/format.js";
import { onlyEdited, totalCost } from "./model.js";

/** The engine's refusals name the flags of `mira resume`. */
const inPageWords = (message) => message.replace("with --more", "under “More takes”").replace("use --from", "choose it in the tree");

export function continueCard({ source, config, runId, refresh }) {
  const note = html("input", { placeholder: "slower, and add a harp" });
  const more = html("input", { type: "number", min: 0, placeholder: "0" });
  const button = html("button.primary", "Continue");
  const undo = html("button", { type: "button", onclick: () => send(undo, { note: "undo that" }) }, "Undo the last note");
  const cost = html("p.hint");
  const problem = problemLine();
  const form = html("form", { onsubmit: submit }, field("Note", note), field("More takes", more), button);
  const element = card("more", "Continue", html("div.stack", form, cost, undo, problem));
  let from;

  function submit(event) {
    event.preventDefault();
    send(button, { more: Number(more.value), note: note.value.trim() || undefined, from });
  }

  function send(pressed, extension) {
    attempt(pressed, problem, async () => {
      await source.resume(runId, extension).catch((error) => Promise.reject(new Error(inPageWords(error.message))));
      if (pressed === button) form.reset();
      await refresh({ followBest: true });
    });
  }

  function select(run, take) {
    const left = Math.max(0, run.budget - totalCost(run.takes));
    from = take.id;
    more.max = Math.max(0, config.max_budget - run.budget);
    undo.hidden = !run.can_undo;
    cost.hidden = onlyEdited(run);
    cost.textContent = `A note that an edit can meet costs nothing. For new music, ${left ? `the budget has ${count(left, "take")} left` : "add more takes"}.`;
    element.hidden = config.read_only || isActive(run) || !take.rank;
    element.firstChild.textContent = `Continue from ${take.id}`;
  }

  return { element, select };
}
