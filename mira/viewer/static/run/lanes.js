// A take and its parent as waveforms on one time axis, of which one is heard.

import { decode } from "../audio/deck.js";
import { loudness, matchingDb } from "../audio/loudness.js";
import { waveform } from "../audio/waveform.js";
import { html, redraw } from "../lib/dom.js";
import { clock, score } from "../lib/format.js";
import { faultsOf, isEdit, isImported, takeById } from "./model.js";
import { placeButton, placeMark, placesOf } from "./places.js";

const BAR_PITCH_PX = 4;
const SEEK_STEP_S = 2;

/** What there is to hear for a take: itself, as it is delivered, and its parent. */
function clipsOf(run, take) {
  const parent = takeById(run, take.parent);
  const clipOf = (one, role) => ({
    name: one.id,
    role: isImported(one) ? "your recording" : role,
    path: one.files.audio,
    joins: one.operation.joins_s,
    faults: faultsOf(run, one.verdicts_before_delivery ?? one.verdicts),
  });
  const own = clipOf(take, isEdit(take) ? "edited" : "this take");
  const isChanged = take.id === run.best && run.delivery_edits.length > 0 && run.files.audio;
  const delivered = isChanged && { ...own, path: run.files.audio, faults: faultsOf(run, take.verdicts), version: run.delivered_at };
  const clips = [
    // Delivery only converts an edit, so one lane does for both.
    ...(isEdit(take) ? [delivered || own] : [delivered && { ...delivered, name: "Delivered", role: "the saved file" }, own]),
    own.path && parent && clipOf(parent, isEdit(take) ? "before the edit" : `parent · ${score(parent.score)}`),
  ];
  return clips.filter((clip) => clip?.path).map((clip) => ({ ...clip, key: clip.path + (clip.version ?? "") }));
}

export function lanes({ source, runId, signal }, deck, problem, onChange) {
  const switches = html("div.switches", { role: "group", "aria-label": "What to hear" });
  const waves = html("div.waves");
  const seek = html("input.seek", { type: "range", min: 0, step: "any", value: 0, "aria-label": "Position", oninput: () => deck.seek(seek.valueAsNumber), onkeydown: onSeekKey });
  const places = html("div.places");
  const element = html("div.lanes", switches, html("div.timeline", waves, seek), places);
  let isMatched = true;
  let lastJoin = -1;
  let clips = [];
  let heard = 0;
  let loads = new Map(); // Only of the clips on show: a decoded minute takes 23 MB.

  const span = () => Math.max(0, ...clips.map((clip) => clip.buffer?.duration ?? 0));
  const trimDb = (clip) => (isMatched ? matchingDb(clip?.lufs, clips.map(({ lufs }) => lufs)) : 0);

  function onSeekKey(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    deck.seek(Math.min(deck.position + direction * SEEK_STEP_S, deck.duration));
  }

  function hear(index) {
    heard = index;
    draw();
    deck.load(clips[heard]?.buffer ?? null, 10 ** (trimDb(clips[heard]) / 20));
    onChange();
  }

  function audition(index, place) {
    hear(index);
    deck.audition(...place.excerpt);
  }

  function nextJoin() {
    const joins = clips.length ? placesOf(clips[0]).filter(({ kind }) => kind === "join") : [];
    if (joins.length) audition(0, joins[(lastJoin = (lastJoin + 1) % joins.length)]);
  }

  function placesRow(clip, index) {
    const buttons = placesOf(clip).map((place, number) => placeButton(place, `place-${index}-${number}`, () => audition(index, place)));
    return buttons.length > 0 && html("div", { role: "group", "aria-label": `Places in ${clip.name}` }, html("b", clip.name), buttons);
  }

  function draw() {
    const toggle = (clip, index) =>
      html("button", { "data-key": `lane-${index}`, "aria-pressed": String(index === heard), onclick: () => hear(index) }, html("b", clip.name), html("span", clip.role));
    switches.hidden = clips.length < 2;
    redraw(switches, clips.map(toggle));
    redraw(waves, clips.map(wave));
    redraw(places, clips.map(placesRow));
    seek.max = span();
  }

  function wave(clip, index) {
    const { buffer, failed } = clip;
    if (!buffer) return html(failed ? "div.wave" : "div.wave.loading");
    const share = buffer.duration / span();
    const bars = waveform(buffer, Math.max(1, Math.round((share * waves.clientWidth) / BAR_PITCH_PX)));
    const marks = placesOf(clip).map((place) => placeMark(place, span()));
    return html("div.wave", { "data-heard": index === heard, style: { "--share": share } }, html("div", bars), index === heard && html("div.played", bars.cloneNode(true)), marks);
  }

  function load(path) {
    const unwanted = new AbortController();
    const decoded = source.file(runId, path, AbortSignal.any([signal, unwanted.signal])).then(decode);
    return { unwanted, sound: decoded.then((buffer) => ({ buffer, lufs: loudness(buffer) })) };
  }

  async function fill(clip) {
    try {
      Object.assign(clip, await loads.get(clip.key).sound);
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
    canCompare: () => clips.length > 1,
    isMatched: () => isMatched,
    /** How far each louder clip is turned down, in words. */
    trims: () => clips.filter((clip) => trimDb(clip) < -0.05).map((clip) => `${clip.name} −${(-trimDb(clip)).toFixed(1)} dB`),
    nextJoin,

    toggleMatching() {
      isMatched = !isMatched;
      hear(heard);
    },

    show(run, take) {
      const wanted = clipsOf(run, take);
      const keys = (some) => some.map((clip) => clip.key).join();
      element.hidden = !wanted.length;
      if (keys(wanted) === keys(clips)) {
        // Verdicts arrive after the audio.
        const faults = (some) => JSON.stringify(some.map((clip) => clip.faults));
        if (faults(wanted) === faults(clips)) return;
        clips.forEach((clip, index) => (clip.faults = wanted[index].faults));
        return draw();
      }
      lastJoin = -1;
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
