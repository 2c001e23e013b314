// The engraved score. It is shown as an image, in which nothing can run.

import { card, html, redraw } from "../lib/dom.js";
import { filesOf } from "./model.js";

// Engraving takes the server a moment, so takes that the user only passes through are not asked for.
const SETTLE_MS = 200;

export function scoreCard({ source, runId, signal }) {
  const sheet = html("div.sheet", { tabindex: "0", role: "group", "aria-label": "Pages" });
  const element = card("score", "Sheet music", sheet);
  let wanted;
  let timer;
  let address;

  async function load(take, engraved) {
    const found = await (engraved ? source.file(runId, engraved, signal) : source.score(runId, take, signal)).catch((error) => error);
    if (wanted !== take.id || signal.aborted) return;
    sheet.ariaBusy = null;
    if (found instanceof Error) return redraw(sheet, html("p", found.message));
    URL.revokeObjectURL(address);
    address = URL.createObjectURL(new Blob([found], { type: "image/svg+xml" }));
    redraw(sheet, html("img", { src: address, alt: `The score of take ${take.id}` }));
  }

  function select(run, take) {
    const { abc, svg } = filesOf(run, take);
    const id = abc || svg ? take.id : null;
    element.hidden = !id;
    if (id === wanted) return;
    wanted = id;
    clearTimeout(timer);
    if (!id) return;
    // The last score stays, faded, so that the page does not jump.
    sheet.ariaBusy = "true";
    if (!sheet.querySelector("img")) redraw(sheet, html("p", "Engraving…"));
    timer = setTimeout(load, svg ? 0 : SETTLE_MS, take, svg);
  }

  signal.addEventListener("abort", () => URL.revokeObjectURL(address));
  return { element, select };
}
