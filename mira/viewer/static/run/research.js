// What the planner looked up: the evidence cards, and the tool calls behind them.

import { card, details, facts, html, redraw } from "../lib/dom.js";
import { duration, score } from "../lib/format.js";

export function researchCard() {
  const body = html("div.stack");
  const element = card("research", "Research", body);

  function draw({ cards, tool_calls: calls }) {
    element.hidden = !cards.length && !calls.length;
    redraw(
      body,
      cards.length > 0 && [html("h3", "Evidence cards"), cards.map(evidence)],
      calls.length > 0 && [html("h3", "Tool calls"), calls.map(call)],
    );
  }

  return { element, draw };
}

function evidence({ claim, support, tool, query, confidence, risk, rejected }, place) {
  const gate = html("span.status", { "data-status": rejected ? "cancelled" : "passed" }, rejected ? "Rejected" : "Admitted");
  const rows = [["Rejected", rejected], ["Support", support], ["Risk", risk], ["Source", `${tool}: ${query}`], ["Confidence", score(confidence)]];
  return details(`card-${place}`, [gate, " ", claim], facts(rows));
}

function call({ purpose, query, reply, error, seconds }, place) {
  const summary = [html("b", purpose), ` ${query} `, html("span.hint", error ? "failed" : duration(seconds))];
  const text = error ?? (typeof reply === "string" ? reply : JSON.stringify(reply, null, 2));
  return details(`call-${place}`, summary, html("pre", { tabindex: "0" }, text));
}
