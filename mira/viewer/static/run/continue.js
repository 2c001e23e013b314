// Going on from the chosen take, with a note.

import { attempt, card, field, html, problemLine } from "../lib/dom.js";
import { isActive } from "../lib/format.js";

const USUAL_MORE = 3;

export function continueCard({ source, config, runId, refresh }) {
  const note = html("input", { placeholder: "slower, and add a harp" });
  const more = html("input", { type: "number", required: true, min: 0, value: USUAL_MORE });
  const button = html("button.primary", "Continue");
  const problem = problemLine();
  const element = card("more", "Continue", html("form", { onsubmit: submit }, field("Note", note), field("More takes", more), button), problem);
  let from;

  function submit(event) {
    event.preventDefault();
    attempt(button, problem, async () => {
      await source.resume(runId, { more: more.valueAsNumber, note: note.value.trim() || undefined, from });
      note.value = "";
      await refresh({ followBest: true });
    });
  }

  function select(run, take) {
    from = take.id;
    element.hidden = config.read_only || isActive(run) || !take.rank;
    element.firstChild.textContent = `Continue from ${take.id}`;
  }

  return { element, select };
}
