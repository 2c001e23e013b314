// What did the work, and what it cost.

import { card, facts, html, redraw } from "../lib/dom.js";
import { count, duration } from "../lib/format.js";

export function spentCard() {
  const body = html("div");
  let forRun = [];

  function draw({ spent, parts, options, tool_calls: calls, elapsed_s: elapsed }) {
    const tokens = `${spent.prompt_tokens.toLocaleString("en")} in, ${spent.completion_tokens.toLocaleString("en")} out`;
    forRun = [
      ["Elapsed", duration(elapsed)],
      ["Generating", `${duration(spent.generating_s)} · ${parts.backend}`],
      ["Judging", `${duration(spent.judging_s)} · ${parts.verifiers.join(", ")}`],
      ["Planning", `${duration(spent.planning_s)} · ${parts.planner}`],
      ["Tokens", spent.planner_calls ? `${tokens}, in ${count(spent.planner_calls, "call")}` : "none"],
      ["Tool calls", calls.length || "none"],
      ["Strategy", options.paper ? `${options.strategy}, as in the paper` : options.strategy],
    ];
    redraw(body, facts(forRun));
  }

  function select(_run, take) {
    const forTake = [`Take ${take.id}`, `${duration(take.generating_s)} generating, ${duration(take.judging_s)} judging`];
    redraw(body, facts([...forRun, forTake]));
  }

  return { element: card("spent", "Time and tokens", body), draw, select };
}
