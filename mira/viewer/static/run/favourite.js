// Choosing the take one likes best, which adds to a taste.

import { attempt, card, field, html, problemLine, redraw } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

const KEY = "mira-taste";

export function favouriteCard({ source, config, runId }) {
  if (config.exported) return {};
  const name = html("input", { required: true, maxlength: 64, placeholder: "your name", onchange: recall });
  const button = html("button", { "aria-pressed": "false" });
  const outcome = html("p.hint", { role: "status" });
  const problem = problemLine();
  const element = card("favourite", "Your favourite", html("div.stack", html("form.line", { onsubmit: submit }, field("Taste", name), button), outcome, problem));
  let [take, favourite] = [null, null];
  let asked = 0;

  /** Only the answer to the latest question counts: leaving the field and pressing the button ask two at once. */
  async function settle(question) {
    const turn = ++asked;
    const answer = await question;
    if (turn === asked) favourite = answer.take;
    show();
  }

  /** A name that cannot be used is reported when it is chosen with. */
  function recall() {
    favourite = null;
    show();
    if (name.value.trim()) settle(source.favourite(runId, name.value.trim())).catch(() => {});
  }

  function submit(event) {
    event.preventDefault();
    const taste = name.value.trim();
    attempt(button, problem, async () => {
      await settle(source.chooseFavourite(runId, taste, take === favourite ? null : take));
      localStorage.setItem(KEY, taste);
    });
  }

  function show() {
    if (!button.firstChild) redraw(button, icon("heart"), html("span"));
    button.lastChild.textContent = `I like ${take} best`;
    button.ariaPressed = String(take === favourite);
    outcome.textContent = favourite
      ? `Saved: ${favourite} over the other takes. Runs with --taste ${name.value.trim()} learn from it.`
      : "Your choice adds to a taste, which later runs can follow.";
  }

  function select(run, chosen) {
    const first = take === null;
    take = chosen.id;
    element.hidden = !chosen.rank || run.takes.filter((each) => each.rank).length < 2;
    if (!first) return show();
    name.value = run.taste ?? localStorage.getItem(KEY) ?? "";
    recall();
  }

  return { element, select };
}
