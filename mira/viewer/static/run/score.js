// The engraved score. It is shown as an image, in which nothing can run.

import { card, html, redraw } from "../lib/dom.js";

// Engraving takes the server a moment, so takes that the user only passes through are not asked for.
const SETTLE_MS = 200;

export function scoreCard({ source, runId, signal }) {
  const sheet = html("div.sheet", { tabindex: "0", role: "group", "aria-label": "Sheet music" });
  const element = card("score", "Score", sheet);
  let wanted;
  let timer;
  let address;

  async function load(take) {
    const found = await source.score(runId, take).catch((error) => error);
    if (wanted !== take.id || signal.aborted) return;
    if (found instanceof Error) return redraw(sheet, html("p", found.message));
    URL.revokeObjectURL(address);
    address = URL.createObjectURL(new Blob([found], { type: "image/svg+xml" }));
    redraw(sheet, html("img", { src: address, alt: `The score of take ${take.id}` }));
  }

  function select(_run, take) {
    const id = take.files.abc ? take.id : null;
    element.hidden = !id;
    if (id === wanted) return;
    wanted = id;
    clearTimeout(timer);
    if (!id) return;
    redraw(sheet, html("p", "Engraving…"));
    timer = setTimeout(load, SETTLE_MS, take);
  }

  signal.addEventListener("abort", () => URL.revokeObjectURL(address));
  return { element, select };
}
