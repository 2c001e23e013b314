// What did the work, and what it cost.

import { card, facts, html, redraw } from "../lib/dom.js";
import { count, duration } from "../lib/format.js";
import { freeEdits, isEdit, isImported, onlyEdited } from "./model.js";

export function spentCard() {
  const body = html("div");
  let forRun = [];

  function draw(run) {
    const { spent, parts, options, tool_calls: calls, elapsed_s: elapsed } = run;
    const edits = freeEdits(run);
    const editing = edits.reduce((sum, take) => sum + take.generating_s, 0);
    const tokens = `${spent.prompt_tokens.toLocaleString("en")} in, ${spent.completion_tokens.toLocaleString("en")} out`;
    forRun = [
      ["Elapsed", duration(elapsed)],
      ["Generating", !onlyEdited(run) && `${duration(Math.max(0, spent.generating_s - editing))} · ${parts.backend}`],
      ["Editing", edits.length > 0 && `${duration(editing)} · ${count(edits.length, "free edit")}`],
      ["Judging", `${duration(spent.judging_s)} · ${parts.verifiers.join(", ")}`],
      ["Planning", `${duration(spent.planning_s)} · ${parts.planner}`],
      ["Tokens", spent.planner_calls ? `${tokens}, in ${count(spent.planner_calls, "call")}` : "none"],
      ["Tool calls", calls.length || "none"],
      ["Strategy", !onlyEdited(run) && (options.paper ? `${options.strategy}, without mira's additions to the paper's search` : options.strategy)],
    ];
    redraw(body, facts(forRun));
  }

  function select(_run, take) {
    const making = isImported(take) ? "reading" : isEdit(take) ? "editing" : "generating";
    const forTake = [`Take ${take.id}`, `${duration(take.generating_s)} ${making}, ${duration(take.judging_s)} judging`];
    redraw(body, facts([...forRun, forTake]));
  }

  return { element: card("spent", "Time and tokens", body), draw, select };
}
