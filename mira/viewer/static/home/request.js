// The form that starts a run.

import { deliveryFields } from "../lib/delivery.js";
import { attempt, details, field, html, problemLine } from "../lib/dom.js";
import { runAddress } from "../lib/routes.js";
import { rubricEditor } from "./rubric.js";

const EXAMPLE = "A tavern jig in D major for fiddle and harp, 110 BPM, 16 bars, as a seamless loop";

export function requestForm({ source, config }) {
  const request = html("textarea.request", { rows: 3, required: true, placeholder: EXAMPLE, "aria-label": "Request" });
  const backend = html("select", config.backends.map(({ name }) => html("option", { selected: name === config.default_backend }, name)));
  const budget = html("input", { type: "number", required: true, min: 1, max: config.max_budget, value: config.default_budget });
  const seconds = html("input", { type: "number", min: 1, step: "any", placeholder: "any" });
  const seed = html("input", { type: "number", min: 0, placeholder: "0" });
  const instrumental = html("input", { type: "checkbox" });
  const lyrics = html("textarea", { rows: 5, "aria-label": "Lyrics" });
  const lyricsHint = html("p.hint", "This backend sings only words that it is given.");
  const singing = html("div.stack", html("label.check", instrumental, "Instrumental"), details("lyrics", "Lyrics", lyricsHint, lyrics));
  const delivery = deliveryFields();
  const about = html("p.hint");
  const problem = problemLine();
  const rubric = rubricEditor();
  const read = html("button", { type: "button", onclick: readRubric }, "Show the rubric");
  const start = html("button.primary", "Start");

  const chosen = () => config.backends.find(({ name }) => name === backend.value) ?? {};

  function brief() {
    const { sings } = chosen();
    return {
      request: request.value,
      duration: seconds.value ? seconds.valueAsNumber : undefined,
      instrumental: Boolean(sings) && instrumental.checked,
      lyrics: (sings && !instrumental.checked && lyrics.value.trim()) || undefined,
    };
  }

  /** The length and the lyrics stay out of the rubric that is shown. The run adds them as they then stand. */
  function briefToRead() {
    const { request, instrumental } = brief();
    return { request, instrumental };
  }

  function describeBackend() {
    const { summary, caveat, sings, needs_lyrics: needsLyrics } = chosen();
    about.textContent = caveat || summary;
    singing.hidden = !sings;
    lyricsHint.hidden = !needsLyrics;
    lyrics.disabled = instrumental.checked;
  }

  function readRubric() {
    if (!request.reportValidity()) return;
    if (rubric.edited() && !confirm("Reading the request again drops your changes to the rubric. Go on?")) return;
    attempt(read, problem, async () => {
      const asked = briefToRead();
      rubric.show((await source.rubric(asked)).items, JSON.stringify(asked));
      onInput();
    });
  }

  function onInput() {
    describeBackend();
    rubric.compareWith(JSON.stringify(briefToRead()));
    read.textContent = rubric.element.hidden ? "Show the rubric" : "Read the request again";
  }

  function submit(event) {
    event.preventDefault();
    attempt(start, problem, async () => {
      const settings = { backend: backend.value, budget: budget.valueAsNumber, seed: Number(seed.value) };
      const { id } = await source.start({ ...brief(), ...settings, ...delivery.changes(), rubric: rubric.edited() });
      location.hash = runAddress(id);
    });
  }

  function onKey(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.requestSubmit();
  }

  const element = html(
    "form.card.stack",
    { onsubmit: submit, oninput: onInput, onkeydown: onKey, "aria-label": "New run" },
    request,
    html("div.settings", field("Backend", backend), field("Budget in takes", budget), field("Seconds", seconds), field("Seed", seed)),
    about,
    singing,
    details("delivery", "Format, stems and cuts", delivery.element),
    rubric.element,
    problem,
    html("div.actions", read, start),
  );
  describeBackend();
  return { element, focus: () => request.focus() };
}
