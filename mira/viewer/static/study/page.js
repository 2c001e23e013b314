// Rating one request's clips after another's. The rater and the request are kept in the address, for a reload.

import { playlist } from "../audio/playlist.js";
import { facts, field, html, problemLine, redraw, releaseFocusAfterClicks } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { studying } from "../lib/service.js";
import { ANCHORS, INTENTS, candidateCard } from "./candidate.js";

const main = html("main.run.study");
const problem = problemLine();
const player = playlist(problem);
const chooser = html("select", { "aria-label": "Request", hidden: true, onchange: () => go({ request: chooser.value }) });
const state = html("p.hint.state", { role: "status" });
let saving = Promise.resolve();

const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const go = (change) => (location.hash = new URLSearchParams({ ...place(), ...change }));

function welcome() {
  const name = html("input", { required: true, maxlength: 80, autocomplete: "off" });
  function onsubmit(event) {
    event.preventDefault();
    go({ rater: name.value.trim() });
  }
  return html(
    "form.card.stack.welcome",
    { onsubmit },
    html("h1", "A listening study"),
    html("p", "You will hear several clips that were made for the same request. Hear each to its end, and rate how well it does what was asked, whether or not you like it."),
    html("p.hint", "Each rating is saved at once. Give the same name later to go on where you stopped."),
    field("Your name or code", name),
    html("button.primary", "Start"),
  );
}

function brief(items) {
  const listed = (title, some) => some.length > 0 && html("div", html("h3", title), html("ul", some.map(({ text }) => html("li.prose", text))));
  return html(
    "aside.card.stack.brief",
    listed("Asked for outright", items.filter((item) => !item.inferred)),
    listed("Suggested by the request", items.filter((item) => item.inferred)),
    html("h3", "How far does each clip meet…"),
    facts(Object.values(INTENTS)),
    html("p.hint", `${ANCHORS.map((anchor, index) => `${index + 1}\u00a0${anchor.toLowerCase()}`).join(", ")}. Then mark the best clip, or several if they tie.`),
  );
}

function drawProgress({ done }) {
  const number = Number(place().request);
  redraw(chooser, done.map((isDone, index) => html("option", { value: index + 1 }, `Request ${index + 1} of ${done.length}${isDone ? " ✓" : ""}`)));
  [chooser.value, chooser.hidden] = [number, false];
  if (done.every(Boolean)) state.textContent = "Every request is rated and saved. Thank you.";
  else state.textContent = done[number - 1] ? "This request is rated and saved." : "Give every clip its three ratings, and mark the best.";
}

/** Answers are sent one at a time, so that they are stored in the order in which they were given. */
function save(rater, number, letter, answer) {
  saving = saving.then(async () => {
    try {
      const progress = await studying.rate(rater, number, letter, answer);
      if (place().rater === rater) drawProgress(progress);
      problem.textContent = "";
      return true;
    } catch (error) {
      problem.textContent = `That rating of ${letter} was not saved. ${error.message}`;
      return false;
    }
  });
  return saving;
}

async function showTask(rater, number) {
  const address = location.hash;
  await saving;
  const progress = await studying.progress(rater);
  if (!number) return location.replace(`#${new URLSearchParams({ rater, request: progress.done.indexOf(false) + 1 || 1 })}`);
  const task = await studying.task(rater, number);
  if (address !== location.hash) return;
  const cards = task.candidates.map((candidate) => {
    const { letter } = candidate;
    const controls = player.add(letter, studying.recording(rater, number, letter));
    return candidateCard(candidate, task.items, controls, (answer) => save(rater, number, letter, answer));
  });
  const step = (selector, label, to) => to >= 1 && to <= progress.done.length && html(selector, { onclick: () => go({ request: to }) }, label);
  const actions = html("div.line.actions", state, step("button", "Back", number - 1), step("button.primary", "Next request", number + 1));
  redraw(
    main,
    html("div.heading", html("p.hint", `${rater}, the request was:`), html("h1.prose", task.request)),
    problem,
    html("div.cards", brief(task.items), html("div.column", cards, actions)),
  );
  drawProgress(progress);
  scrollTo(0, 0);
}

async function show() {
  const { rater, request } = place();
  player.clear();
  [problem.textContent, chooser.hidden] = ["", true];
  redraw(main, rater ? html("p.waiting", "Loading…") : welcome());
  try {
    if (rater) await showTask(rater, Number(request));
  } catch (error) {
    problem.textContent = error.message;
    redraw(main, problem, html("div.line", html("button", { onclick: show }, "Try again"), html("button", { onclick: () => (location.hash = "") }, "Start again")));
  }
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.closest("input, select, dialog")) return;
  if (/^[a-h]$/i.test(event.key)) player.hear(event.key.toUpperCase());
  else if (event.key === " " && !event.target.closest("button, summary")) player.pause();
  else return;
  event.preventDefault();
}

redraw(document.body, html("header.bar", html("nav", html("span.brand", icon("mira"), "Study")), chooser), main);
addEventListener("hashchange", show);
addEventListener("keydown", onKey);
releaseFocusAfterClicks();
show();
