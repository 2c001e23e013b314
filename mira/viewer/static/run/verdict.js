// How a take did, in a few words: the top of the player.

import { html } from "../lib/dom.js";
import { count, isActive, score } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { hindrance, takeById, tally } from "./model.js";

// By the field of the search's ranking that settled it.
const REASONS = {
  keeps_stated: "it keeps every stated item that was measured",
  mendable: "its misses can be mended by editing",
  before_taste: "it does better on what you asked for, which comes before your taste",
  mean: "it has the higher score",
  pass_rate: "the scores tie, and it passes more items",
  lower_tail: "the scores tie, and its weakest items are stronger",
  minimum: "the scores tie, and its weakest item is stronger",
  stage: "they tie, and it was made for your later wishes",
  earliness: "they tie, and it came first",
};

export function verdictSummary(run, take, choose) {
  const isBest = take.id === run.best;
  const badge = isBest && html("span.badge", icon("star"), isActive(run) ? "Best so far" : "Best take");
  const toBest = !isBest && run.best && html("button.quiet", { "data-key": "best", onclick: () => choose(run.best) }, `Go to the best, ${run.best}`);
  return [
    html("div.about", html("div.line", html("h2", `Take ${take.id}`), badge, toBest), html("p.hint", sentences(run, take).filter(Boolean).join(" "))),
    html("div.total", html("span.number", score(take.score)), html("span.hint", "score")),
  ];
}

function sentences(run, take) {
  if (take.error) return [take.error];
  if (hindrance(take)) return [isActive(run) ? `Still ${hindrance(take)}…` : "It was not judged."];
  const { passed, failed, unchecked } = tally(take.verdicts);
  const met = `Meets ${passed} of ${count(passed + failed, "checked item")}${unchecked ? `; ${unchecked} unchecked` : ""}.`;
  if (take.id !== run.best) return [met, take.rank && `Ranked ${take.rank} of ${run.takes.filter((other) => other.rank).length}.`];
  const rival = takeById(run, run.won_by?.over);
  return [
    met,
    rival && `Ahead of ${rival.id} (${score(rival.score)}): ${REASONS[run.won_by.criterion]}.`,
    run.delivery && `Edited for delivery: ${run.delivery.edits.join("; ")}.`,
  ];
}
