// A take and its parent as waveforms on one time axis, of which one is heard.

import { decode } from "../audio/deck.js";
import { waveform } from "../audio/waveform.js";
import { html, redraw } from "../lib/dom.js";
import { clock, score } from "../lib/format.js";
import { takeById } from "./model.js";

const BAR_PITCH_PX = 4;
const SEEK_STEP_S = 2;

/** What there is to hear for a take: the delivered edit if it has one, the take itself, and its parent. */
function clipsOf(run, take) {
  const parent = takeById(run, take.parent);
  const clips = [
    take.id === run.best && run.delivery && { name: "Delivered", role: "edited", path: run.files.audio, version: JSON.stringify([take.id, run.delivery.edits]) },
    { name: take.id, role: "this take", path: take.files.audio },
    take.files.audio && parent && { name: parent.id, role: `parent · ${score(parent.score)}`, path: parent.files.audio },
  ];
  return clips.filter((clip) => clip?.path).map((clip) => ({ ...clip, key: clip.path + (clip.version ?? "") }));
}

export function lanes({ source, runId, signal }, deck, problem) {
  const switches = html("div.switches", { role: "group", "aria-label": "What to hear" });
  const waves = html("div.waves");
  const seek = html("input.seek", { type: "range", min: 0, step: "any", value: 0, "aria-label": "Position", oninput: () => deck.seek(seek.valueAsNumber), onkeydown: onSeekKey });
  const element = html("div.lanes", switches, html("div.timeline", waves, seek));
  let clips = [];
  let heard = 0;
  let loads = new Map(); // Only of the clips on show: a decoded minute takes 23 MB.

  const span = () => Math.max(0, ...clips.map((clip) => clip.buffer?.duration ?? 0));

  function onSeekKey(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    deck.seek(Math.min(deck.position + direction * SEEK_STEP_S, deck.duration));
  }

  function hear(index) {
    heard = index;
    draw();
    deck.load(clips[heard]?.buffer ?? null);
  }

  function draw() {
    const toggle = (clip, index) =>
      html("button", { "data-key": `lane-${index}`, "aria-pressed": String(index === heard), onclick: () => hear(index) }, html("b", clip.name), html("span", clip.role));
    switches.hidden = clips.length < 2;
    redraw(switches, clips.map(toggle));
    redraw(waves, clips.map(wave));
    seek.max = span();
  }

  function wave({ buffer, failed }, index) {
    if (!buffer) return html(failed ? "div.wave" : "div.wave.loading");
    const share = buffer.duration / span();
    const bars = waveform(buffer, Math.max(1, Math.round((share * waves.clientWidth) / BAR_PITCH_PX)));
    return html("div.wave", { "data-heard": index === heard, style: { "--share": share } }, html("div", bars), index === heard && html("div.played", bars.cloneNode(true)));
  }

  function load(path) {
    const unwanted = new AbortController();
    return { unwanted, buffer: source.file(runId, path, AbortSignal.any([signal, unwanted.signal])).then(decode) };
  }

  async function fill(clip) {
    try {
      clip.buffer = await loads.get(clip.key).buffer;
    } catch (error) {
      if (!clips.includes(clip)) return;
      clip.failed = true;
      loads.delete(clip.key);
      problem.textContent = `${clip.name}: ${error.message}`;
    }
    if (clips.includes(clip) && !signal.aborted) hear(heard);
  }

  const resizing = new ResizeObserver(draw);
  resizing.observe(waves);
  signal.addEventListener("abort", () => resizing.disconnect());

  return {
    element,
    heardName: () => clips[heard]?.name,
    /** Between the take and its parent. */
    compare: () => clips.length > 1 && hear(heard === clips.length - 1 ? 0 : clips.length - 1),

    show(run, take) {
      const wanted = clipsOf(run, take);
      const keys = (some) => some.map((clip) => clip.key).join();
      element.hidden = !wanted.length;
      if (keys(wanted) === keys(clips)) return;
      problem.textContent = "";
      clips = wanted;
      const earlier = loads;
      loads = new Map(clips.map(({ key, path }) => [key, earlier.get(key) ?? load(path)]));
      for (const [key, { unwanted }] of earlier) if (!loads.has(key)) unwanted.abort();
      hear(0);
      clips.forEach(fill);
    },

    showPosition(seconds) {
      seek.value = seconds;
      seek.ariaValueText = clock(seconds);
      element.style.setProperty("--played", Math.min(1, seconds / (span() || Infinity)));
    },
  };
}
