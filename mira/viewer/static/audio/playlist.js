// Lettered clips of which one sounds at a time, each with a button and a waveform.

import { html, redraw } from "../lib/dom.js";
import { clock } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { Deck, decode } from "./deck.js";
import { waveform } from "./waveform.js";

const BARS = 90;

/** `problem` is told of a clip that cannot be fetched or read. */
export function playlist(problem) {
  const deck = new Deck(draw);
  let clips = [];
  let current;
  let frame;

  async function load(clip, recording) {
    try {
      clip.buffer = await decode(await recording);
      const bars = waveform(clip.buffer, BARS);
      redraw(clip.wave, html("div", bars), html("div.played", bars.cloneNode(true)));
    } catch (error) {
      problem.textContent = `${clip.letter}: ${error.message}`;
    }
    clip.wave.classList.remove("loading");
    if (clip === current) deck.load(clip.buffer ?? null);
    draw();
  }

  /** From a share of its length. Without one, a new clip starts at the top and the current one pauses or goes on. */
  function hear(clip, share) {
    if (!clip) return;
    if (clip === current && share === undefined) return deck.toggle();
    current = clip;
    deck.load(null);
    deck.seek((share ?? 0) * (clip.buffer?.duration ?? 0));
    deck.load(clip.buffer ?? null);
    if (!deck.playing) deck.toggle();
  }

  function draw() {
    for (const clip of clips) {
      const sounding = clip === current && deck.playing;
      redraw(clip.play, icon(sounding ? "pause" : "play"));
      clip.play.ariaLabel = `${sounding ? "Pause" : "Play"} ${clip.letter}`;
      clip.wave.toggleAttribute("data-heard", clip === current);
    }
    drawTime();
  }

  function drawTime() {
    for (const clip of clips) {
      const [length, at] = [clip.buffer?.duration ?? 0, clip === current ? deck.position : 0];
      clip.time.textContent = clock(at || length);
      clip.timeline.style.setProperty("--played", at / (length || Infinity));
    }
    cancelAnimationFrame(frame);
    if (deck.playing) frame = requestAnimationFrame(drawTime);
  }

  return {
    /** The letter of the clip that was heard last. */
    current: () => current?.letter,
    pause: () => hear(current),

    hear(letter) {
      document.activeElement.blur(); // From here on, Space and Enter are the page's.
      hear(clips.find((clip) => clip.letter === letter));
    },

    /** `recording` promises a blob. Returns the clip's button, name and waveform, for the caller to lay out. */
    add(letter, recording) {
      const clip = { letter, wave: html("div.wave.loading"), time: html("span.time") };
      clip.play = html("button.play", { onclick: () => hear(clip) });
      clip.timeline = html("div.timeline", { onclick: (event) => hear(clip, event.offsetX / clip.timeline.clientWidth) }, clip.wave);
      clips.push(clip);
      load(clip, recording);
      draw();
      return [clip.play, html("div.name", html("h2", letter), clip.time), clip.timeline];
    },

    clear() {
      if (deck.playing) deck.toggle();
      [clips, current] = [[], undefined];
    },
  };
}
