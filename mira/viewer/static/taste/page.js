// Ranking round after round, beside what has been learnt so far.

import { attempt, html, problemLine, redraw, releaseFocusAfterClicks } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { tasting } from "../lib/service.js";
import { learntCard } from "./learnt.js";
import { LETTERS, pieceList } from "./pieces.js";

const KEYS = [["A B C D", "hear a piece"], ["1 2 3 4", "place it"], ["Space", "pause"], ["Enter", "next round"]];

const title = html("h1", "Your taste");
const source = html("p.hint");
const problem = problemLine();
const pieces = pieceList(problem, drawOrder);
const learnt = learntCard();
const order = html("p.hint.order", { role: "status" });
const next = html("button.primary", { onclick: () => answer(next, false) }, "Next round");
const skip = html("button", { onclick: () => answer(skip, true) }, "Skip");
const retry = html("button", { hidden: true, onclick: openRound }, "Try again");
const actions = html("div.line.actions", order, skip, next);
const waiting = html("p.waiting", "Making pieces…");

function drawOrder() {
  const ties = pieces.order().map((tie) => tie.map(({ letter }) => letter).join(" = "));
  order.textContent = pieces.anyPlaced() ? ties.join(" › ") : "1 is the best. The same place is a tie.";
}

async function openRound() {
  pieces.show([]);
  [waiting.hidden, actions.hidden, retry.hidden] = [false, true, true];
  await attempt(retry, problem, async () => {
    const round = await tasting.round();
    title.textContent = `Round ${round.taste.rankings + 1}: which do you like best?`;
    source.textContent = `Pieces come from ${round.generator}. Every ranking is saved, so stop whenever you like.`;
    learnt.draw(round.taste);
    pieces.show(round.pieces);
    actions.hidden = false;
  });
  [waiting.hidden, retry.hidden] = [true, !actions.hidden];
}

async function answer(button, skipping) {
  if (actions.hidden) return;
  let saved = false;
  await attempt(button, problem, async () => {
    if (!skipping && !pieces.anyPlaced()) throw new Error("Give at least one piece a place, or skip the round.");
    learnt.draw(await tasting.rank(pieces.order().map((tie) => tie.map(({ id }) => id)), skipping));
    saved = true;
  });
  if (saved) await openRound();
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || target.closest("select, dialog")) return;
  // Enter and Space belong to whatever button has the focus.
  const free = !target.closest("button");
  if (LETTERS.includes(key.toUpperCase())) pieces.hear(key.toUpperCase());
  else if (/^[1-4]$/.test(key)) pieces.place(Number(key));
  else if (key === " " && free) pieces.pause();
  else if (key === "Enter" && free) answer(next, false);
  else return;
  event.preventDefault();
}

const round = html("section.card.stack", { "aria-label": "Pieces" }, waiting, pieces.element, problem, retry, actions);
redraw(
  document.body,
  html("header.bar", html("nav", html("span.brand", icon("mira"), "mira"), html("span.back", "Taste"))),
  html(
    "main.run",
    html("div.heading", title, source),
    html("div.cards", round, learnt.element),
    html("footer.shortcuts", KEYS.map(([label, help]) => html("span", html("kbd", label), help))),
  ),
);
addEventListener("keydown", onKey);
releaseFocusAfterClicks();
openRound();
