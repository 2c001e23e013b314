// The chosen take's verdicts with their evidence, failures first.

import { card, details, html, redraw } from "../lib/dom.js";
import { count, score } from "../lib/format.js";
import { mark } from "./marks.js";
import { belief, hindrance, outcome } from "./model.js";

export function evidenceCard() {
  const body = html("div.stack");
  const element = card("evidence", "Evidence", body);

  function select(run, take) {
    element.hidden = Boolean(hindrance(take));
    const list = (items) => items.length > 0 && html("ul.rows", items.map((item) => entry(run, item, take.verdicts[item.id], take.verdicts_before_delivery?.[item.id])));
    const having = (...outcomes) => run.rubric.items.filter((item) => outcomes.includes(outcome(take.verdicts[item.id])));
    const folded = (key, title, items) => items.length > 0 && details(key, `${count(items.length, "item")} ${title}`, list(items));
    const passed = having("passed");
    redraw(
      body,
      list([...having("failed"), ...passed.filter((item) => item.source !== "craft"), ...having("hint")]),
      folded("craft", "of craft passed", passed.filter((item) => item.source === "craft")),
      folded("unchecked", "unchecked, and left out of the score", having("unchecked", "absent")),
    );
  }

  return { element, select };
}

function entry(run, item, verdict, raw) {
  const weight = verdict?.exact ? "" : `${outcome(verdict) === "hint" ? "hint" : "estimate"} ${score(belief(verdict))}`;
  const how = belief(verdict) !== null && `${verdict.verifier ?? ""} ${weight}`.trim();
  const remarks = [
    verdict?.evidence ?? "not judged yet",
    verdict?.fatal && "This rules the take out.",
    run.out_of_reach.includes(item.id) && "This backend cannot meet it.",
    outcome(raw) === "failed" && outcome(verdict) !== "failed" && `Before delivery: ${raw.evidence}`,
  ];
  const text = html("div", html("div.line", html("span", item.text), how && html("span.how", how)), remarks.map((remark) => remark && html("p.hint", remark)));
  return html("li", mark(verdict), text);
}
