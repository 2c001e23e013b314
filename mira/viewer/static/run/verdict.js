// How a take did, in a few words: the top of the player.

import { html } from "../lib/dom.js";
import { capitalised, isActive, score } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { fatalVerdict, hindrance, isEdit, isImported, itemText, nameOf, takeById } from "./model.js";

const MAX_REASONS = 3;

// By the field of the search's ranking that settled it.
const REASONS = {
  unspoilt: "its sound is not broken",
  keeps_stated: "it meets more of your measured wishes",
  before_taste: "it does better on what you asked for, which comes before your taste",
  mean: "the evidence for it is stronger",
  pass_rate: "the scores tie, and it passes more items",
  coverage: "the scores tie, and more of it could be judged",
  lower_tail: "the scores tie, and its weakest items are stronger",
  minimum: "the scores tie, and its weakest item is stronger",
  unedited: "they tie, and it needed less editing",
  stage: "they tie, and it was made for your later wishes",
  earliness: "they tie, and it came first",
};

export function verdictSummary(run, take, choose) {
  const isBest = take.id === run.best;
  const badge = isBest && html("span.badge", icon("star"), isActive(run) ? "Best so far" : "Best take");
  const out = fatalVerdict(take) && html("span.badge.out", "Ruled out");
  const toBest = !isBest && run.best && html("button.quiet", { "data-key": "best", onclick: () => choose(run.best) }, `Go to the best, ${run.best}`);
  const title = isImported(take) ? "Your recording" : `Take ${take.id}`;
  return [
    html("div.about", html("div.line", html("h2", title), badge, out, toBest), html("p.hint", sentences(run, take).filter(Boolean).join(" ")), done(run, take)),
    html("div.total", html("span.number", out ? "–" : score(take.score)), html("span.hint", "score")),
  ];
}

/** All that was done to the music that is played and downloaded. */
function done(run, take) {
  const edits = [...take.changes, ...(take.id === run.best ? run.delivery_edits : [])];
  const lead = isEdit(take) ? `Edited from ${nameOf(takeById(run, take.origin))}:` : "Changed for delivery:";
  return edits.length > 0 && html("p.done", icon("scissors"), html("span", html("b", lead), ` ${edits.join("; ")}.`));
}

function sentences(run, take) {
  if (take.error) return [take.error];
  if (hindrance(take)) return [isActive(run) ? `Still ${hindrance(take)}…` : `The run stopped while ${hindrance(take)} it.`];
  const fatal = fatalVerdict(take);
  if (fatal) return [`${capitalised(fatal.evidence)}.`, take.best_version !== take.id && `${take.best_version} is the mended version.`];
  if (take.id !== run.best) {
    if (take.was_best && run.notes.length) return [take.headline, "It was the best take earlier, and is now judged on your latest wishes."];
    if (take.rejected) return [take.headline, `This edit was not kept: it ${take.rejected}.`];
    if (take.best_version !== take.id) return [take.headline, `${take.best_version} is ${isEdit(take) ? "a better edit" : "the mended version"}, and stands in its place.`];
    const behind = take.behind_on.slice(0, MAX_REASONS).map((id) => itemText(run, id));
    return [
      take.headline,
      take.rank && `Ranked ${take.rank} of ${run.takes.filter((other) => other.rank && other.best_version === other.id).length}.`,
      behind.length > 0 && `Behind ${run.best} on: ${behind.join("; ")}.`,
    ];
  }
  const rival = takeById(run, run.won_by?.over);
  return [
    take.headline,
    rival && `Ahead of ${rival.id} (${score(rival.score)}): ${REASONS[run.won_by.criterion]}.`,
  ];
}
