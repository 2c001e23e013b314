// A clip's level over time, as bars.

import { svg } from "../lib/dom.js";

const MAX_SAMPLES_A_BAR = 4000;

/** The bars fill whatever box they are given. The loudest reaches the top. */
export function waveform(buffer, bars) {
  const levels = Array.from({ length: bars }, (_, bar) => level(buffer, bar / bars, (bar + 1) / bars));
  const loudest = Math.max(...levels) || 1;
  const strokes = levels.map((value, bar) => {
    const reach = Math.max(0.02, value / loudest);
    return `M${bar + 0.5} ${-reach}V${reach}`;
  });
  return svg("svg", { viewBox: `0 -1 ${bars} 2`, preserveAspectRatio: "none", "aria-hidden": "true" }, svg("path", { d: strokes.join("") }));
}

/** The root mean square of a stretch, given in parts of the whole. It shows phrasing where peaks would be a wall. */
function level(buffer, from, to) {
  const [start, end] = [Math.floor(from * buffer.length), Math.floor(to * buffer.length)];
  const step = Math.max(1, Math.floor((end - start) / MAX_SAMPLES_A_BAR));
  let [power, samples] = [0, 0];
  for (let channel = 0; channel < buffer.numberOfChannels; channel++) {
    const data = buffer.getChannelData(channel);
    for (let at = start; at < end; at += step, samples++) power += data[at] ** 2;
  }
  return Math.sqrt(power / (samples || 1));
}
