// The mark of a verdict. Outcomes differ in sign and outline, so colour is never the only cue.

import { html } from "../lib/dom.js";
import { outcome } from "./model.js";

const WORDS = { passed: "passed", failed: "failed", unchecked: "unchecked", absent: "not judged" };

export const outcomeWord = (verdict) => WORDS[outcome(verdict)];

export function mark(verdict) {
  const style = verdict?.score == null ? null : { "--score": verdict.score };
  return html("span.mark", { role: "img", "aria-label": outcomeWord(verdict), "data-outcome": outcome(verdict), style });
}

export function markLegend() {
  const samples = [{ passed: true, score: 1 }, { passed: false, score: 0 }, { passed: null }];
  return html("p.legend", { "aria-hidden": "true" }, samples.map((verdict) => html("span", mark(verdict), outcomeWord(verdict))));
}
